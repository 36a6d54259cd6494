/* What the command line must know of a TARGET: its paths. */
#ifndef GF_CLI_TARGET_H
#define GF_CLI_TARGET_H

#include "cli/options.h"
#include "harness/driver/target.h"

/* Whether two targets are the same, however their paths are spelled. */
bool gf_target_same(const char *left, const char *right, const char *home);
/* The checkout or the adapter's folder; NULL if the target is built or wholly
 * bundled. The caller frees it. */
char *gf_target_sources(const char *target, const char *home);

#endif
