/* Starting user code where an accident can do little harm, and ending all that it started. */
#ifndef GF_CONTAIN_H
#define GF_CONTAIN_H

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"

/* What a worker is let reach. It starts zeroed. */
typedef struct gf_allowance {
    gf_strings env;   /* names of the caller's variables */
    gf_strings write; /* folders */
    gf_strings ports; /* TCP ports of loopback services, in decimal */
} gf_allowance;

/* Makes a private folder with home/, tmp/ and work/ in it, in memory if there is room. Its path is
 * short enough for Unix sockets a few folders down. The caller removes it and frees the path. */
char *gf_scratch_make(gf_error *error);

typedef struct gf_launch {
    char *const *argv;      /* argv[0] is looked up on PATH if it has no slash */
    char *const *variables; /* NAME=VALUE, added to the clean environment; a NULL ends them */
    const int *fds;         /* become descriptors 3, 4...; the process gets no others */
    size_t fd_count;
    int output; /* becomes standard output and error */
    const char *scratch;
    const gf_allowance *allow;
    bool fixed_addresses; /* no address randomisation, where the kernel lets us turn it off */
} gf_launch;

/* Starts a contained process in a session of its own. Returns -1 if it cannot be run. */
pid_t gf_contain_spawn(const gf_launch *launch, gf_error *error);
/* Adds a sentence for each guard that this kernel cannot give. */
void gf_contain_gaps(gf_strings *warnings);
/* If `output` shows that a guard stopped the target: which setting lets it through. Or NULL. */
const char *gf_contain_hint(const char *output);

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
