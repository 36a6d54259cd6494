/* grantfence --version: which engines this copy can use. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"

static const struct {
    const char *name;
    const char *program; /* on PATH */
    const char *package;
} engines[] = {
    {"libFuzzer", "clang", "clang libclang-rt-dev"},
    {"AFL++", "afl-fuzz", "afl++"},
    {"Python", "python3", "python3 python3-dev"},
};

static bool is_on_path(const char *program)
{
    bool found = false;
    for (const char *at = getenv("PATH"); at != NULL && *at != '\0' && !found;) {
        size_t size = strcspn(at, ":");
        char *path = gf_format("%.*s/%s", (int)size, at, program);
        found = access(path, X_OK) == 0;
        free(path);
        at += size + (at[size] == ':');
    }
    return found;
}

static bool print_version(const gf_options *options, gf_error *error)
{
    (void)options;
    (void)error;
    printf("grantfence %s\n", GF_VERSION);
    for (size_t i = 0; i < GF_COUNT(engines); i++) {
        if (is_on_path(engines[i].program))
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
