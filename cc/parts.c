#include "cc/parts.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cc/clang.h"
#include "cc/database.h"
#include "cc/flags.h"

typedef struct database {
    gf_units units;
    char *top; /* the folder that holds them all; no pattern matches a name above it */
} database;

static char *find_top(const gf_units *units)
{
    char *top = gf_strdup(units->items[0].folder);
    for (size_t i = 0; i < units->count; i++)
        while (strlen(top) > 1 && !(gf_path_within(units->items[i].source, top) &&
                                    gf_path_within(units->items[i].folder, top)))
            gf_string_replace(&top, gf_path_folder(top));
    return top;
}

/* A pattern matches whole names anywhere in the path, and a folder stands for all below it. */
static bool matches_path(const database *all, const char *pattern, const char *path)
{
    char *below = gf_format("./%s", gf_path_below(path, all->top));
    bool found = pattern[0] == '/' && fnmatch(pattern, path, FNM_LEADING_DIR) == 0;
    for (const char *at = below; !found && at != NULL; at = strchr(at, '/')) {
        at += *at == '/';
        found = fnmatch(pattern, at, FNM_LEADING_DIR) == 0;
    }
    free(below);
    return found;
}

static bool matches(const database *all, const char *pattern, const gf_unit *unit)
{
    return matches_path(all, pattern, unit->source) || matches_path(all, pattern, unit->output);
}

static bool matches_any(const database *all, const gf_strings *patterns, const gf_unit *unit)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (matches(all, patterns->items[i], unit))
            return true;
    return false;
}

/* A mistyped pattern would leave the wrong code in the target. */
static bool check_patterns(const database *all, const char *option, const gf_strings *patterns,
                           gf_error *error)
{
    for (size_t i = 0; i < patterns->count; i++) {
        bool used = false;
        for (size_t j = 0; !used && j < all->units.count; j++)
            used = matches(all, patterns->items[i], &all->units.items[j]);
        if (!used)
            return gf_fail(error,
                           "%s: \"%s\" matches no source or object below %s\n  (such as %s "
                           "or %s)",
                           option, patterns->items[i], all->top,
                           gf_path_below(all->units.items[0].source, all->top),
                           gf_path_below(all->units.items[0].output, all->top));
    }
    return true;
}

static bool add_unit(const database *all, const gf_unit *unit, gf_part *part, gf_error *error)
{
    const char *shown = gf_path_below(unit->source, all->top);
    if (unit->language == GF_UNIT_OTHER) {
        fprintf(stderr, "grantfence: left out %s, which is not C, C++ or assembly\n", shown);
        return true;
    }
    for (size_t i = 0; i < part->units.count; i++) {
        const gf_unit *other = &part->units.items[i];
        if (strcmp(other->source, unit->source) == 0)
            return gf_flags_agree(other, unit) ||
                   gf_fail(
                       error,
                       "%s is compiled in different ways, as\n  %s and\n  %s:\n  " GF_HOW_TO_CHOOSE,
                       shown, gf_path_below(other->output, all->top),
                       gf_path_below(unit->output, all->top));
    }
    if (access(unit->source, R_OK) != 0)
        return gf_fail(error, "%s: %s: if it is generated, build the project first", unit->source,
                       strerror(errno));
    GF_PUSH(&part->units, gf_unit_copy(unit));
    return true;
}

/* Adds what `wanted` matches, or all if that is empty, less what `unwanted` does. */
static bool add_part(const database *all, const char *plugin, const gf_strings *wanted,
                     const gf_strings *unwanted, gf_parts *parts, gf_error *error)
{
    gf_part part = {.plugin = gf_strdup(plugin)};
    bool ok = true;
    for (size_t i = 0; ok && i < all->units.count; i++) {
        const gf_unit *unit = &all->units.items[i];
        if ((wanted->count == 0 || matches_any(all, wanted, unit)) &&
            !matches_any(all, unwanted, unit))
            ok = add_unit(all, unit, &part, error);
    }
    GF_PUSH(parts, part);
    return ok && (part.units.count > 0 ||
                  gf_fail(error, "no source is left for %s", plugin ? plugin : "the program"));
}

static bool choose_parts(const database *all, const gf_recipe *recipe, gf_parts *parts,
                         gf_error *error)
{
    gf_strings elsewhere = {0};
    gf_words_copy(&elsewhere, &recipe->excluded);
    bool ok = check_patterns(all, "--only", &recipe->only, error) &&
              check_patterns(all, "--exclude", &recipe->excluded, error);
    for (size_t i = 0; ok && i < recipe->plugins.count; i++) {
        ok = check_patterns(all, "--plugin", &recipe->plugins.items[i].patterns, error);
        gf_words_copy(&elsewhere, &recipe->plugins.items[i].patterns);
    }
    ok = ok && add_part(all, NULL, &recipe->only, &elsewhere, parts, error);
    for (size_t i = 0; ok && i < recipe->plugins.count; i++)
        ok = add_part(all, recipe->plugins.items[i].name, &recipe->plugins.items[i].patterns,
                      &recipe->excluded, parts, error);
    gf_strings_clear(&elsewhere);
    return ok;
}

/* Asks clang once about each flag, since no list of gcc's own would stay whole. */
static void drop_foreign_flags(gf_unit *unit, gf_strings *taken, gf_strings *refused)
{
    size_t kept = 0;
    for (size_t i = 0; i < unit->flags.count; i++) {
        char *flag = unit->flags.items[i];
        bool sure = gf_flag_is_folder(flag) || gf_flag_shapes_types(flag) ||
                    gf_strings_find(taken, flag) >= 0;
        if (!sure && gf_strings_find(refused, flag) < 0) {
            sure = gf_clang_takes(flag, unit->language);
            gf_strings_add(sure ? taken : refused, flag);
            if (!sure)
                fprintf(stderr, "grantfence: left out %s, which clang does not take\n", flag);
        }
        if (sure)
            unit->flags.items[kept++] = flag;
        else
            free(flag);
    }
    unit->flags.count = kept;
}

static void drop_all_foreign_flags(gf_parts *parts)
{
    for (gf_unit_language language = GF_UNIT_C; language <= GF_UNIT_ASSEMBLY; language++) {
        gf_strings taken = {0}, refused = {0};
        for (gf_part *part = parts->items; part < GF_END(parts); part++)
            for (gf_unit *unit = part->units.items; unit < GF_END(&part->units); unit++)
                if (unit->language == language)
                    drop_foreign_flags(unit, &taken, &refused);
        gf_strings_clear(&taken);
        gf_strings_clear(&refused);
    }
}

/* An adapter must see the program's structures as the program does. */
static gf_strings flags_for_adapter(const gf_units *units)
{
    gf_strings flags = {0};
    for (size_t i = 0; i < units->count; i++) {
        for (size_t j = 0; j < units->items[i].flags.count; j++) {
            const char *flag = units->items[i].flags.items[j];
            bool common = i == 0 && gf_flag_shapes_types(flag);
            for (size_t k = 1; common && k < units->count; k++)
                common = gf_strings_find(&units->items[k].flags, flag) >= 0;
            if (common || gf_flag_is_folder(flag))
                gf_strings_add(&flags, flag);
        }
    }
    return flags;
}

/* A source that the database lists too is compiled once, as the database says. */
static void add_named_sources(const gf_recipe *recipe, gf_units *units)
{
    gf_unit named = {.flags = flags_for_adapter(units)};
    size_t listed = units->count;
    for (size_t i = 0; i < recipe->sources.count; i++) {
        named.source = recipe->sources.items[i];
        named.language = gf_unit_language_of(named.source);
        char *path = gf_path_absolute(named.source);
        bool known = false;
        for (size_t j = 0; j < listed; j++)
            known |= strcmp(units->items[j].source, path) == 0;
        if (!known)
            GF_PUSH(units, gf_unit_copy(&named));
        free(path);
    }
    gf_strings_clear(&named.flags);
}

static bool load_database(const gf_recipe *recipe, gf_parts *parts, gf_error *error)
{
    database all = {0};
    bool ok = gf_database_read(recipe->database, &all.units, error);
    if (ok) {
        all.top = find_top(&all.units);
        ok = choose_parts(&all, recipe, parts, error) ||
             gf_fail_within(error, "%s", recipe->database);
    }
    if (ok)
        drop_all_foreign_flags(parts);
    gf_units_clear(&all.units);
    free(all.top);
    return ok;
}

bool gf_parts_load(const gf_recipe *recipe, gf_parts *parts, gf_error *error)
{
    if (recipe->database == NULL)
        GF_PUSH(parts, (gf_part){0});
    else if (!load_database(recipe, parts, error))
        return false;
    add_named_sources(recipe, &parts->items[0].units);
    return true;
}

void gf_parts_clear(gf_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        free(parts->items[i].plugin);
        gf_units_clear(&parts->items[i].units);
    }
    free(parts->items);
}
