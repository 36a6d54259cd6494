#include "cc/unit.h"

#include <stdlib.h>
#include <string.h>

gf_unit_language gf_unit_language_of(const char *path)
{
    static const struct {
        const char *suffix;
        gf_unit_language language;
    } known[] = {
        {".c", GF_UNIT_C},        {".cc", GF_UNIT_CXX},     {".cpp", GF_UNIT_CXX},
        {".cxx", GF_UNIT_CXX},    {".c++", GF_UNIT_CXX},    {".C", GF_UNIT_CXX},
        {".s", GF_UNIT_ASSEMBLY}, {".S", GF_UNIT_ASSEMBLY},
    };
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix != NULL && i < GF_COUNT(known); i++)
        if (strcmp(suffix, known[i].suffix) == 0)
            return known[i].language;
    return GF_UNIT_OTHER;
}

gf_unit gf_unit_copy(const gf_unit *unit)
{
    gf_unit copy = {gf_strdup(unit->source), unit->language, .folder = gf_strdup(unit->folder),
                    .output = gf_strdup(unit->output)};
    for (size_t i = 0; i < unit->flags.count; i++)
        GF_PUSH(&copy.flags, gf_strdup(unit->flags.items[i]));
    return copy;
}

void gf_unit_clear(gf_unit *unit)
{
    free(unit->source);
    free(unit->folder);
    free(unit->output);
    gf_strings_clear(&unit->flags);
}

void gf_units_clear(gf_units *units)
{
    for (size_t i = 0; i < units->count; i++)
        gf_unit_clear(&units->items[i]);
    free(units->items);
    *units = (gf_units){0};
}
