#include "fuzz/engine.h"

#include <string.h>

#include "base/program.h"
#include "fuzz/afl.h"
#include "fuzz/libfuzzer.h"

static const struct {
    gf_engine engine;
    const char *program, *package; /* what it needs on PATH, if anything */
} engines[] = {
    {{"libfuzzer", gf_libfuzzer_run}, NULL, NULL},
    {{"afl", gf_afl_run}, GF_AFL_PROGRAM, "afl++"},
};

const gf_engine *gf_engine_find(const char *name, gf_error *error)
{
    for (size_t i = 0; i < GF_COUNT(engines); i++) {
        if (strcmp(engines[i].engine.name, name) != 0)
            continue;
        if (engines[i].program == NULL || gf_program_exists(engines[i].program))
            return &engines[i].engine;
        gf_fail(error, "the engine \"%s\" needs %s, which is not on PATH: apt install %s", name,
                engines[i].program, engines[i].package);
        return NULL;
    }
    gf_text known = {0};
    for (size_t i = 0; i < GF_COUNT(engines); i++)
        gf_text_join(&known, ", ", engines[i].engine.name);
    gf_fail(error, "there is no engine \"%s\" (there are: %s)", name, known.data);
    gf_text_clear(&known);
    return NULL;
}
