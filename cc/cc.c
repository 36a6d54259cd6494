#include "cc/cc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/program.h"
#include "cc/recipe.h"
#include "cc/variant.h"

static void add_words(gf_strings *command, const char *words)
{
    while (*(words += strspn(words, " ")) != '\0') {
        size_t length = strcspn(words, " ");
        GF_PUSH(command, gf_format("%.*s", (int)length, words));
        words += length;
    }
}

static void add_all(gf_strings *command, const gf_strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        GF_PUSH(command, gf_strdup(words->items[i]));
}

/* The hosts hold the sanitizer runtimes of the clang that built them, so that one is preferred. */
static gf_strings clang_command(void)
{
    gf_strings command = {0};
    const char *chosen = getenv("GRANTFENCE_CLANG");
    if (chosen == NULL || chosen[0] == '\0')
        chosen = access(GF_CLANG, X_OK) == 0 ? GF_CLANG : "clang";
    GF_PUSH(&command, gf_strdup(chosen));
    /* The user's flags go to both steps, and each step ignores the other's. */
    add_words(&command, "-Qunused-arguments");
    return command;
}

/* Runs `command`, and clears it. */
static bool run(gf_strings *command, gf_text *output, gf_error *error)
{
    GF_PUSH(command, NULL);
    bool ok = gf_program_run(command->items, gf_bytes_of(""), output, error);
    gf_strings_clear(command);
    return ok;
}

static bool compile(const char *home, const gf_recipe *recipe, const gf_variant *variant,
                    const char *folder, gf_error *error)
{
    bool ok = gf_folder_make(folder, error);
    for (size_t i = 0; ok && i < recipe->sources.count; i++) {
        const char *source = recipe->sources.items[i];
        gf_strings command = clang_command();
        add_all(&command, &recipe->flags);
        add_words(&command, variant->compile);
        if (variant != gf_variants)
            add_words(&command, "-w"); /* the first variant has shown the warnings */
        GF_PUSH(&command, gf_format("-I%s/include", home));
        GF_PUSH(&command, gf_strdup(source));
        add_words(&command, "-c -o");
        GF_PUSH(&command, gf_format("%s/%05zu-%s.o", folder, i, basename(source)));
        ok = run(&command, NULL, error) || gf_fail_within(error, "cannot compile %s", source);
    }
    return ok;
}

static bool add_wraps(gf_strings *command, const gf_strings *objects, gf_error *error)
{
    static const char prefix[] = "__wrap_";
    gf_strings nm = {0};
    gf_text symbols = {0};
    add_words(&nm, "nm --portability --extern-only --defined-only --");
    add_all(&nm, objects);
    bool ok = run(&nm, &symbols, error);
    for (char *rest = symbols.data, *line; ok && (line = strsep(&rest, "\n")) != NULL;) {
        if (strncmp(line, prefix, strlen(prefix)) != 0 || strchr(line, '/') != NULL)
            continue;
        const char *name = line + strlen(prefix);
        GF_PUSH(command, gf_format("-Wl,--wrap=%.*s", (int)strcspn(name, " "), name));
    }
    gf_text_clear(&symbols);
    return ok;
}

static bool list_objects(const gf_recipe *recipe, const gf_variant *variant, const char *own,
                         gf_strings *objects, gf_error *error)
{
    bool ok = gf_folder_list(own, objects, error);
    for (size_t i = 0; ok && i < recipe->objects.count; i++) {
        char *folder = gf_format("%s/%s", recipe->objects.items[i], variant->name);
        ok = gf_folder_list(folder, objects, error);
        free(folder);
    }
    return ok;
}

static bool link_variant(const gf_recipe *recipe, const gf_variant *variant, const char *own,
                         gf_error *error)
{
    gf_strings objects = {0}, command = clang_command();
    bool ok =
        list_objects(recipe, variant, own, &objects, error) && add_wraps(&command, &objects, error);
    add_all(&command, &objects);
    add_all(&command, &recipe->flags);
    add_words(&command, variant->link);
    add_words(&command, "-o");
    GF_PUSH(&command, gf_format("%s/%s.so", recipe->output, variant->name));
    ok = ok && run(&command, NULL, error);
    gf_strings_clear(&command);
    gf_strings_clear(&objects);
    return ok || gf_fail_within(error, "cannot link %s", recipe->output);
}

static bool build_variant(const char *home, const gf_recipe *recipe, const gf_variant *variant,
                          gf_error *error)
{
    char *folder = recipe->objects_only ? gf_format("%s/%s", recipe->output, variant->name)
                                        : gf_format("%s/.objects", recipe->output);
    gf_folder_remove(folder);
    bool ok = compile(home, recipe, variant, folder, error);
    if (!recipe->objects_only) {
        ok = ok && link_variant(recipe, variant, folder, error);
        gf_folder_remove(folder);
    }
    free(folder);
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
    bool ok = true;
    for (size_t i = 0; ok && i < gf_variant_count; i++)
        ok = build_variant(home, recipe, &gf_variants[i], error);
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
