#include "cc/flags.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"

typedef enum use { DROP, FOLDER, ROOT, HEADER, KEEP, OUTPUT, LANGUAGE } use;

/* The flags with a value, which is joined to them or is the next word. The first match counts. */
static const struct valued {
    const char *name;
    use use;
} valued[] = {
    {"-D", KEEP},          {"-U", KEEP},           {"-I", FOLDER},       {"-isystem", FOLDER},
    {"-iquote", FOLDER},   {"-idirafter", FOLDER}, {"-isysroot", ROOT},  {"--sysroot=", ROOT},
    {"--sysroot", ROOT},   {"-include-pch", DROP}, {"-include", HEADER}, {"-imacros", HEADER},
    {"--target=", KEEP},   {"-o", OUTPUT},         {"-x", LANGUAGE},     {"-MF", DROP},
    {"-MT", DROP},         {"-MQ", DROP},          {"-MJ", DROP},        {"-Xlinker", DROP},
    {"-Xassembler", DROP}, {"-mllvm", DROP},       {"--param", DROP},    {"-L", DROP},
    {"-l", DROP},          {"-z", DROP},
};

/* Warnings, what a variant decides, what writes other files or loads code, and the linker's. */
static const char *const unwanted[] = {
    "-[cSwv]",
    "-W*",
    "-pedantic*",
    "-O*",
    "-g*",
    "-M*",
    "-X*",
    "-pg",
    "-pipe",
    "--coverage",
    "-save-temps*",
    "-specs*",
    "-shared",
    "-static*",
    "-rdynamic",
    "-f*lto*",
    "-f*sanitize*",
    "-fprofile*",
    "-f*coverage*",
    "-f*-prefix-map=*",
    "-f*plugin*",
    "-fdiagnostics*",
    "-fcolor-*",
    "-f[pP][iI][cCeE]",
    "-fno-[pP][iI][cCeE]",
    "-fstack-usage",
    "-ftime-*",
    "-ftls-model=*",
};

/* Build systems add these to the shared one of two libraries that have the same sources. */
static const char *const of_shared_libraries[] = {"-DPIC", "-D*_EXPORTS", "-fvisibility*"};

static bool is_among(const char *word, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], word, 0) == 0)
            return true;
    return false;
}

static const struct valued *find_valued(const char *word)
{
    for (size_t i = 0; i < GF_COUNT(valued); i++)
        if (strncmp(word, valued[i].name, strlen(valued[i].name)) == 0)
            return &valued[i];
    return NULL;
}

static gf_unit_language language_named(const char *name)
{
    return strcmp(name, "c") == 0                ? GF_UNIT_C
           : strcmp(name, "c++") == 0            ? GF_UNIT_CXX
           : fnmatch("assembler*", name, 0) == 0 ? GF_UNIT_ASSEMBLY
                                                 : GF_UNIT_OTHER;
}

/* False for a precompiled header. */
static bool take_value(gf_unit *unit, const struct valued *flag, const char *value)
{
    char *path = gf_path_join(unit->folder, value);
    if (flag->use == OUTPUT)
        gf_string_replace(&unit->output, gf_strdup(value));
    else if (flag->use == LANGUAGE && strcmp(value, "none") != 0)
        unit->language = language_named(value);
    else if (flag->use == KEEP)
        GF_PUSH(&unit->flags, gf_format("%s%s", flag->name, value));
    else if (flag->use == FOLDER)
        GF_PUSH(&unit->flags, gf_format("%s%s", flag->name, path));
    else if (flag->use == ROOT)
        GF_PUSH(&unit->flags, gf_format("--sysroot=%s", path));
    else if (flag->use == HEADER) /* with -Wp, clang takes no precompiled header in its place */
        GF_PUSH(&unit->flags, gf_format("%s%s%s", strchr(path, ',') ? "" : "-Wp,", flag->name,
                                        access(path, F_OK) == 0 ? path : value));
    free(path);
    return flag->use != LANGUAGE || strstr(value, "-header") == NULL;
}

/* Unwraps what is only passed on: -Xclang FLAG, -Xpreprocessor FLAG and -Wp,FLAG,FLAG. */
static gf_strings unwrap(const gf_strings *words)
{
    gf_strings plain = {0};
    for (size_t i = 0; i < words->count; i++) {
        char *word = gf_strdup(words->items[i]);
        if (strncmp(word, "-Wp,", 4) == 0)
            for (char *rest = word + 4, *part; (part = strsep(&rest, ",")) != NULL;)
                GF_PUSH(&plain, gf_strdup(part));
        else if (strcmp(word, "-Xclang") != 0 && strcmp(word, "-Xpreprocessor") != 0)
            GF_PUSH(&plain, gf_strdup(word));
        free(word);
    }
    return plain;
}

/* A word that is no flag is a launcher, the compiler or an input, and is left out. */
bool gf_flags_read(const gf_strings *words, gf_unit *unit)
{
    gf_strings plain = unwrap(words);
    bool compiles = true;
    unit->language = gf_unit_language_of(unit->source);
    for (size_t i = 0; i < plain.count && plain.items[i][0] != '-'; i++)
        if (unit->language == GF_UNIT_C && gf_unit_language_of(plain.items[i]) != GF_UNIT_C &&
            strstr(basename(plain.items[i]), "++") != NULL)
            unit->language = GF_UNIT_CXX;
    for (size_t i = 0; i < plain.count; i++) {
        const char *word = plain.items[i];
        const struct valued *flag = find_valued(word);
        const char *joined = flag ? word + strlen(flag->name) : NULL;
        if (strcmp(word, "-cc1") == 0 || strcmp(word, "-E") == 0)
            compiles = false;
        else if (flag != NULL && (*joined != '\0' || i + 1 < plain.count))
            compiles &= take_value(unit, flag, *joined != '\0' ? joined : plain.items[++i]);
        else if (flag == NULL && word[0] == '-' && !is_among(word, unwanted, GF_COUNT(unwanted)))
            GF_PUSH(&unit->flags, gf_strdup(word));
    }
    gf_strings_clear(&plain);
    return compiles;
}

static bool has_all_of(const gf_unit *one, const gf_unit *other)
{
    for (size_t i = 0; i < other->flags.count; i++)
        if (gf_strings_find(&one->flags, other->flags.items[i]) < 0 &&
            !is_among(other->flags.items[i], of_shared_libraries, GF_COUNT(of_shared_libraries)) &&
            !gf_flag_is_folder(other->flags.items[i]))
            return false;
    return true;
}

/* Folders of headers do not count: Meson gives each library one of its own. */
bool gf_flags_agree(const gf_unit *one, const gf_unit *other)
{
    return one->language == other->language && has_all_of(one, other) && has_all_of(other, one);
}

bool gf_flag_is_folder(const char *flag)
{
    const struct valued *found = find_valued(flag);
    return found != NULL && found->use == FOLDER;
}

bool gf_flag_shapes_types(const char *flag)
{
    static const char *const shaping[] = {"-[DU]*",         "-Wp,-i*",        "-include*",
                                          "-imacros*",      "-fshort-*",      "-fpack-struct*",
                                          "-f*signed-char", "-fms-extensions"};
    return is_among(flag, shaping, GF_COUNT(shaping));
}
