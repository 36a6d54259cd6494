/* Starting user code where an accident can do little harm, and ending all that it started. */
#ifndef GF_DRIVER_CONTAIN_CONTAIN_H
#define GF_DRIVER_CONTAIN_CONTAIN_H

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"
#include "harness/model/allowance.h"

typedef struct gf_launch {
    char *const *argv;      /* argv[0] is looked up on PATH if it has no slash */
    char *const *variables; /* NAME=VALUE, added to the clean environment; a NULL ends them */
    const int *fds;         /* become descriptors 3, 4...; the process gets no others */
    size_t fd_count;
    int output;      /* becomes standard output and error */
    const int *talk; /* if set, two descriptors that become standard input and output instead */
    const char *scratch;
    const gf_allowance *allow;
    bool fixed_addresses; /* no address randomisation, where the kernel lets us turn it off */
} gf_launch;

/* Starts a contained process in a session of its own. Returns -1 if it cannot be run. */
pid_t gf_contain_spawn(const gf_launch *launch, gf_error *error);
/* Sees that what this process starts from now on can use only the ports of `allow`, or only a
 * loopback of this process's own. Fails if the kernel can do neither, unless `allow` accepts that.
 */
GF_MUST_USE bool gf_contain_network(const gf_allowance *allow, gf_error *error);
/* Adds a sentence for each guard that this kernel cannot give. */
void gf_contain_gaps(gf_strings *warnings);
/* If `output` shows that a guard stopped the target: which setting lets it through. Or NULL. */
const char *gf_contain_hint(const char *output);

#endif
