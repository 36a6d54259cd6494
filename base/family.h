/* A process and all that descends from it. */
#ifndef GF_BASE_FAMILY_H
#define GF_BASE_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

/* Makes this process the parent of whatever its descendants orphan. */
void gf_family_adopt(void);
/* Kills `pid` and all that descends from it, and reaps those that fall to this process. */
void gf_family_end(pid_t pid);
/* The same for every child of this process but the `count` in `keep`. Cheap when there is none. */
void gf_family_sweep(const pid_t *keep, size_t count);

typedef struct gf_usage {
    size_t processes;
    size_t bytes; /* resident */
} gf_usage;

/* What the descendants of `pid` use, itself left out. */
gf_usage gf_family_usage(pid_t pid);

#endif
