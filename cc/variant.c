#include "cc/variant.h"

#include "base/memory.h"
#include "harness/runtime/c/hooked.h"

/* Fortified calls go round the sanitizers' interceptors. */
#define COMPILE "-g -fPIC -fno-omit-frame-pointer -fno-optimize-sibling-calls -U_FORTIFY_SOURCE "
/* A target calls its own functions, even where the host or libc has one of the same name. What it
 * leaves undefined (gf_*, the sanitizers' runtimes) comes from the host. */
#define LINK "-shared -pthread -Wl,-Bsymbolic -Wl,-z,undefs "
#define WRAP(name) "-Wl,--wrap=" #name " "
#define WRAP_ROW(name, ...) WRAP(name)
#define KEEP_CALL(name) " -fno-builtin-" #name
#define CLOCKS GF_HOOKED_CLOCKS(WRAP) GF_HOOKED_CHRONO(WRAP_ROW)

const gf_variant gf_variants[] = {
    {
        /* The host tells UBSan's blocks by their relocations, so each must keep its own call. */
        .name = "fuzz",
        .compile = COMPILE
        "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -mllvm "
        "-enable-tail-merge=false "
        "-fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp" GF_HOOKED_COMPARISONS(
            KEEP_CALL),
        .link = LINK CLOCKS "-Wl,--emit-relocs " GF_HOOKED_LOCKS(WRAP) GF_HOOKED_COMPARISONS(WRAP),
    },
    {
        /* An optimiser folds a racing write and its read into nothing. */
        .name = "race",
        .compile = COMPILE "-O0 -fsanitize=thread -mllvm -tsan-instrument-read-before-write "
                           "-fsanitize-coverage=trace-pc,no-prune",
        .link = LINK CLOCKS GF_HOOKED_LOCKS(WRAP) GF_HOOKED_LIBC(WRAP) GF_HOOKED_ACCESSES(WRAP_ROW)
            GF_HOOKED_ATOMICS(WRAP_ROW) GF_HOOKED_GUARDS(WRAP),
    },
};

const char gf_link_plugins[] = GF_HOOKED_LOADER(WRAP);

const size_t gf_variant_count = GF_COUNT(gf_variants);
