#include "scan/source/language.h"

#include <string.h>

#include "scan/syntax/name.h"

static const gf_semantics languages[GF_SOURCE_LANGUAGES] = {
    [GF_SOURCE_PYTHON] = {".py .pyw", .binds_by_assigning = true},
    [GF_SOURCE_C] = {".c .h", .cases_fall_through = true, .empty_is_true = true,
                     .errors_are_values = true, .shares_externals = true},
    [GF_SOURCE_TYPESCRIPT] = {".ts .mts .cts", .cases_fall_through = true, .empty_is_true = true},
    [GF_SOURCE_TSX] = {".tsx .js .jsx .mjs .cjs", .cases_fall_through = true,
                       .empty_is_true = true},
};

static const struct {
    const char *name, *suffixes;
} unread[] = {
    {"Go", ".go"},         {"Rust", ".rs"},     {"C++", ".cc .cpp .cxx .hpp"},
    {"C#", ".cs"},         {"Java", ".java"},   {"Kotlin", ".kt"},
    {"Scala", ".scala"},   {"Swift", ".swift"}, {"Ruby", ".rb"},
    {"PHP", ".php"},       {"Elixir", ".ex"},   {"Erlang", ".erl"},
    {"Lua", ".lua"},       {"Perl", ".pl .pm"}, {"Dart", ".dart"},
    {"Zig", ".zig"},       {"Cython", ".pyx"},  {"Vue", ".vue"},
    {"Svelte", ".svelte"}, {"Haskell", ".hs"},
};

static bool has_suffix(const char *path, const char *suffixes)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && gf_is_one_of(dot, suffixes);
}

const gf_semantics *gf_language_semantics(gf_source_language language)
{
    return &languages[language];
}

bool gf_language_of(const char *path, gf_source_language *language)
{
    for (gf_source_language each = 0; each < GF_SOURCE_LANGUAGES; each++) {
        if (has_suffix(path, languages[each].suffixes)) {
            *language = each;
            return true;
        }
    }
    return false;
}

const char *gf_language_unread(const char *path)
{
    for (size_t i = 0; i < GF_COUNT(unread); i++)
        if (has_suffix(path, unread[i].suffixes))
            return unread[i].name;
    return NULL;
}
