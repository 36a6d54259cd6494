/* `grantfence cc` by itself, for CMake: targets need not wait for the whole command to be built,
 * nor be built again whenever it changes. It lies in lib/grantfence. */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cc/cc.h"

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "--help") == 0) {
        fprintf(argc < 2 ? stderr : stdout, "Usage: grantfence-cc " GF_CC_OPERANDS "\n\n%s",
                gf_cc_help);
        return argc < 2 ? 2 : 0;
    }
    gf_error error;
    char *self = realpath("/proc/self/exe", NULL);
    bool ok = self ? gf_cc_run(dirname(self), argv + 1, (size_t)argc - 1, &error)
                   : gf_fail(&error, "cannot find this program's folder: is /proc mounted?");
    if (!ok)
        fprintf(stderr, "grantfence: %s\n", error.message);
    free(self);
    return ok ? 0 : 2;
}
