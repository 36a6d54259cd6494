/* What the command line must know of a TARGET, which is PROGRAM or PROGRAM:WORD: its paths. */
#ifndef GF_CLI_TARGET_H
#define GF_CLI_TARGET_H

#include "cli/options.h"

/* It owns its strings. */
typedef struct gf_target_name {
    char *program; /* an adapter's file or a built target, unless `bundled` */
    char *word;    /* a fault, a checkout or an adapter's argument; may be NULL */
    bool bundled, word_is_path;
} gf_target_name;

/* Relative paths in `target` start from `folder`, which may be NULL. */
gf_target_name gf_target_split(const char *target, const char *home, const char *folder);
/* Releases `name`, and returns it as one string, which the caller frees. */
char *gf_target_join(gf_target_name name);
/* Whether two targets are the same, however their paths are spelled. */
bool gf_target_same(const char *left, const char *right, const char *home);
/* The checkout or the adapter's folder; NULL if the target is built or wholly
 * bundled. The caller frees it. */
char *gf_target_sources(const char *target, const char *home);

#endif
