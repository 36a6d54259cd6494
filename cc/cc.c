#include "cc/cc.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cc/clang.h"
#include "cc/parts.h"
#include "cc/plugins.h"
#include "cc/variant.h"

/* The name tells that C++'s library is needed, also for an object made with -c. */
#define CXX_OBJECT ".cxx.o"

/* One variant being built. */
typedef struct job {
    const char *home;
    const gf_recipe *recipe;
    const gf_parts *parts;
    const gf_variant *variant;
    char *folder; /* for its objects */
    gf_strings objects;
} job;

/* One command line serves both languages, and clang refuses the other one's standard. */
static void add_user_flags(gf_strings *command, const gf_strings *flags, gf_unit_language language)
{
    for (size_t i = 0; i < flags->count; i++)
        if (strncmp(flags->items[i], "-std=", 5) != 0 ||
            (strstr(flags->items[i], "++") != NULL) == (language == GF_UNIT_CXX))
            GF_PUSH(command, gf_strdup(flags->items[i]));
}

static bool compile(job *self, const gf_unit *unit, gf_error *error)
{
    gf_strings command = gf_clang_command();
    gf_words_copy(&command, &unit->flags);
    add_user_flags(&command, &self->recipe->flags, unit->language);
    gf_words_add(&command, self->variant->compile);
    if (unit->language == GF_UNIT_CXX)
        gf_words_add(&command, GF_COMPILE_CXX);
    /* The first variant shows the warnings, and a project's own compiler has shown its own. */
    if (self->variant != gf_variants || unit->output != NULL)
        gf_words_add(&command, "-w -Wno-everything");
    GF_PUSH(&command, gf_format("-I%s/include", self->home));
    gf_clang_add_language(&command, unit->language);
    GF_PUSH(&command, gf_strdup(unit->source));
    gf_words_add(&command, "-c -o");
    char *object =
        gf_format("%s/%05zu-%s%s", self->folder, self->objects.count, basename(unit->source),
                  unit->language == GF_UNIT_CXX ? CXX_OBJECT : ".o");
    GF_PUSH(&self->objects, object);
    GF_PUSH(&command, gf_strdup(object));
    return gf_words_run(&command, NULL, error) ||
           gf_fail_within(error, "cannot compile %s%s", unit->source,
                          unit->output ? " (if it lacks a generated header, build the project "
                                         "first; if it is not needed, use --exclude)"
                                       : "");
}

static bool compile_part(job *self, const gf_part *part, gf_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < part->units.count; i++)
        ok = compile(self, &part->units.items[i], error);
    return ok;
}

/* Names them all, where the linker would stop at some other symbol that two programs share. */
static bool check_mains(const job *self, gf_error *error)
{
    const gf_units *units = &self->parts->items[0].units;
    gf_text sources = {0};
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < units->count; i++) {
        json_t *symbols = json_object();
        ok = gf_objects_define(&(gf_strings){&self->objects.items[i], .count = 1}, symbols, error);
        if (json_object_get(symbols, "main") != NULL && ++count)
            gf_text_printf(&sources, "\n  %s", units->items[i].source);
        json_decref(symbols);
    }
    ok = ok && (count < 2 || gf_fail(error, "%zu sources define main; " GF_HOW_TO_CHOOSE ":%s",
                                     count, sources.data));
    gf_text_clear(&sources);
    return ok;
}

static bool add_reused_objects(job *self, gf_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < self->recipe->objects.count; i++) {
        char *folder = gf_format("%s/%s", self->recipe->objects.items[i], self->variant->name);
        ok = gf_folder_list(folder, &self->objects, error);
        free(folder);
    }
    return ok;
}

/* Compiles the plugins, and adds what links them in to `command`. */
static bool add_plugins(job *self, const json_t *program, gf_strings *command, gf_error *error)
{
    gf_text tables = {0};
    bool ok = true;
    for (size_t i = 1; ok && i < self->parts->count; i++) {
        const gf_part *part = &self->parts->items[i];
        size_t first = self->objects.count;
        ok = compile_part(self, part, error) &&
             gf_plugin_separate(
                 part->plugin, i,
                 &(gf_strings){self->objects.items + first, .count = part->units.count}, program,
                 &tables, error);
    }
    if (ok && tables.size > 0) {
        char *path = gf_format("%s/plugins.c", self->folder);
        ok = gf_file_write(path, gf_text_bytes(&tables), error);
        /* The tables are not the user's code, so they get neither flags nor counters. */
        gf_strings table = gf_clang_command();
        gf_words_add(&table, "-fPIC -c -o");
        GF_PUSH(&self->objects, gf_format("%s.o", path));
        GF_PUSH(&table, gf_format("%s.o", path));
        GF_PUSH(&table, path);
        ok = ok && gf_words_run(&table, NULL, error);
        gf_strings_clear(&table);
        gf_words_add(command, gf_link_plugins);
    }
    gf_text_clear(&tables);
    return ok;
}

static void add_wraps(gf_strings *command, json_t *symbols)
{
    static const char prefix[] = "__wrap_";
    const char *symbol = NULL;
    json_t *letter = NULL;
    json_object_foreach (symbols, symbol, letter)
        if (strncmp(symbol, prefix, strlen(prefix)) == 0)
            GF_PUSH(command, gf_format("-Wl,--wrap=%s", symbol + strlen(prefix)));
}

static bool has_cxx(const gf_strings *objects)
{
    for (size_t i = 0; i < objects->count; i++)
        if (fnmatch("*" CXX_OBJECT, objects->items[i], 0) == 0)
            return true;
    return false;
}

static bool link_variant(job *self, gf_error *error)
{
    const gf_recipe *recipe = self->recipe;
    gf_strings command = gf_clang_command();
    json_t *program = json_object();
    bool ok = add_reused_objects(self, error) &&
              gf_objects_define(&self->objects, program, error) &&
              add_plugins(self, program, &command, error);
    add_wraps(&command, program);
    gf_words_copy(&command, &self->objects);
    gf_words_copy(&command, &recipe->flags);
    gf_words_add(&command, self->variant->link);
    if (has_cxx(&self->objects))
        gf_words_add(&command, GF_LINK_CXX);
    gf_words_add(&command, "-o");
    GF_PUSH(&command, gf_format("%s/%s.so", recipe->output, self->variant->name));
    ok =
        ok && (gf_words_run(&command, NULL, error) ||
               gf_fail_within(error, "cannot link %s%s", recipe->output,
                              recipe->database ? " (if a symbol is defined twice, " GF_HOW_TO_CHOOSE
                                                 ", and name each plugin with --plugin)"
                                               : ""));
    gf_strings_clear(&command);
    json_decref(program);
    return ok;
}

static bool build_variant(job self, gf_error *error)
{
    const gf_recipe *recipe = self.recipe;
    self.folder = recipe->objects_only ? gf_format("%s/%s", recipe->output, self.variant->name)
                                       : gf_format("%s/.objects", recipe->output);
    gf_folder_remove(self.folder);
    bool ok =
        gf_folder_make(self.folder, error) && compile_part(&self, &self.parts->items[0], error) &&
        (recipe->database == NULL || self.variant != gf_variants || check_mains(&self, error));
    if (!recipe->objects_only) {
        ok = ok && link_variant(&self, error);
        gf_folder_remove(self.folder);
    }
    gf_strings_clear(&self.objects);
    free(self.folder);
    return ok;
}

static bool write_record(const char *path, const gf_recipe *recipe, gf_error *error)
{
    json_t *record = json_pack("{si}", "format", 1);
    gf_json_set(record, "version", GF_VERSION);
    gf_json_set(record, "root", recipe->root);
    bool ok = gf_json_save(path, record, error);
    json_decref(record);
    return ok;
}

static bool build(const char *home, const gf_recipe *recipe, gf_error *error)
{
    char *record = gf_format("%s/" GF_BUILT_FILE, recipe->output);
    unlink(record);
    gf_parts parts = {0};
    bool ok = gf_parts_load(recipe, &parts, error);
    for (size_t i = 0; ok && i < gf_variant_count; i++)
        ok = build_variant((job){home, recipe, &parts, .variant = &gf_variants[i]}, error);
    gf_parts_clear(&parts);
    ok = ok && write_record(record, recipe, error);
    if (!ok)
        rmdir(recipe->output); /* only if it is empty */
    free(record);
    return ok;
}

bool gf_cc_run(const char *home, char *const *arguments, size_t count, gf_error *error)
{
    gf_recipe recipe = {0};
    bool ok = gf_recipe_parse(arguments, count, &recipe, error) && build(home, &recipe, error);
    gf_recipe_clear(&recipe);
    return ok;
}
