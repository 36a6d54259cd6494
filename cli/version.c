/* grantfence --version: which engines this copy can use. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/program.h"
#include "cli/command.h"
#include "scan/scan.h"

typedef struct part {
    const char *name;
    const char *program; /* on PATH; NULL for what is built in */
    const char *package;
    const char *own; /* our side of it in lib/grantfence, which a build may have left out */
    const char *own_package;
} part;

static const part parts[] = {
    {.name = "libFuzzer"},
    {.name = "ThreadSanitizer"},
    {"AFL++", "afl-fuzz", .package = "afl++"},
    {"Python targets", "python3", "python3", "python/_grantfence.abi3.so", "python3-dev"},
    {"cc", "clang", .package = "clang"},
    {"source lines", "llvm-symbolizer", .package = "llvm"},
};

static void print_part(const part *row, const char *home)
{
    char *own = row->own ? gf_format("%s/%s", home, row->own) : NULL;
    printf("  %-16s ", row->name);
    if (own != NULL && access(own, R_OK) != 0)
        printf("missing: apt install %s, and build again\n", row->own_package);
    else if (row->program != NULL && !gf_program_exists(row->program))
        printf("missing: apt install %s\n", row->package);
    else
        puts(row->program ? "found" : "built in");
    free(own);
}

static bool print_version(const gf_options *options, gf_error *error)
{
    (void)error;
    printf("grantfence %s\n", GF_VERSION);
    for (size_t i = 0; i < GF_COUNT(parts); i++)
        print_part(&parts[i], options->home);
    printf("  %-16s %s\n", "scanner",
           gf_scan_available() ? "built in" : "missing: apt install npm, and build again");
    return true;
}

const gf_command gf_command_version = {
    .name = "version",
    .summary = "show the version and the engines found (also --version)",
    .act = print_version,
};
