/* grantfence --version: which engines this copy can use. */
#include <stdio.h>

#include "cli/command.h"
#include "harness/support/program.h"

static const struct {
    const char *name;
    const char *program; /* on PATH */
    const char *package;
} engines[] = {
    {"libFuzzer", "clang", "clang libclang-rt-dev"},
    {"AFL++", "afl-fuzz", "afl++"},
    {"Python", "python3", "python3 python3-dev"},
};

static bool print_version(const gf_options *options, gf_error *error)
{
    (void)options;
    (void)error;
    printf("grantfence %s\n", GF_VERSION);
    for (size_t i = 0; i < GF_COUNT(engines); i++) {
        if (gf_program_exists(engines[i].program))
            printf("  %-16s found\n", engines[i].name);
        else
            printf("  %-16s missing: apt install %s\n", engines[i].name, engines[i].package);
    }
    return true;
}

const gf_command gf_command_version = {
    .name = "version",
    .summary = "show the version and the engines found (also --version)",
    .act = print_version,
};
