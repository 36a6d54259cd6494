/* The kernel's two guards. Each is prepared before the fork, where errors can be explained, and
 * entered after it. */
#ifndef GF_DRIVER_CONTAIN_GUARDS_H
#define GF_DRIVER_CONTAIN_GUARDS_H

#include <seccomp.h>

#include "harness/driver/contain/contain.h"

/* 0 where the kernel has no Landlock. */
int gf_landlock_version(void);
/* Sets `ruleset` to a descriptor that the caller closes, or to -1 where there is no Landlock. */
GF_MUST_USE bool gf_landlock_prepare(const char *scratch, const gf_allowance *allow, int *ruleset,
                                     gf_error *error);
/* On failure errno says why. */
GF_MUST_USE bool gf_landlock_enter(int ruleset);

bool gf_sockets_can_filter(void);
/* Sets `filter`, for seccomp_load() and seccomp_release(); NULL where the kernel takes none. */
GF_MUST_USE bool gf_sockets_prepare(const gf_allowance *allow, scmp_filter_ctx *filter,
                                    gf_error *error);

/* The Landlock versions that brought what we use. */
enum {
    GF_LANDLOCK_REFER = 2,
    GF_LANDLOCK_TRUNCATE = 3,
    GF_LANDLOCK_PORTS = 4,
    GF_LANDLOCK_SCOPES = 6,
    GF_LANDLOCK_UNIX = 9,
};

#endif
