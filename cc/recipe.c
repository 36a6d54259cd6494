#include "cc/recipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cc/cc.h"

const char gf_cc_help[] =
    "The target is built once for each sanitizer. An INPUT is a .c file, or a .gfo\n"
    "folder made with -c. Any other flag goes to clang, to compile and to link.\n"
    "A function named __wrap_NAME replaces NAME for callers in other files.\n"
    "\n"
    "Options:\n"
    "  -o FOLDER               the folder to make: NAME.gf, or NAME.gfo with -c\n"
    "  -c                      make objects that several targets can reuse\n"
    "  --root FOLDER           what paths in findings are relative to (default: .)\n";

static bool ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), length = strlen(suffix);
    return size >= length && strcmp(text + size - length, suffix) == 0;
}

/* A shell completes a folder's name with a slash. */
static char *without_slashes(const char *path)
{
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    return gf_format("%.*s", (int)size, path);
}

/* The flags whose value could pass for an input. */
static bool takes_a_file(const char *flag)
{
    static const char *const flags[] = {"-include", "-imacros", "-D", "-MF", "-MT", "-MQ"};
    for (size_t i = 0; i < GF_COUNT(flags); i++)
        if (strcmp(flag, flags[i]) == 0)
            return true;
    return false;
}

static bool is_cplusplus(const char *path)
{
    return ends_with(path, ".cc") || ends_with(path, ".cpp") || ends_with(path, ".cxx");
}

static bool add_input(gf_recipe *recipe, const char *argument, gf_error *error)
{
    char *path = without_slashes(argument);
    bool flag = argument[0] == '-', ok = true;
    if (!flag && ends_with(path, ".c"))
        gf_strings_add(&recipe->sources, path);
    else if (!flag && ends_with(path, GF_OBJECTS_SUFFIX))
        gf_strings_add(&recipe->objects, path);
    else if (!flag && is_cplusplus(path))
        ok = gf_fail(error, "%s: cc builds only C; put C++ in a library, and link that", path);
    else
        GF_PUSH(&recipe->flags, gf_strdup(argument));
    free(path);
    return ok;
}

static void set_path(char **field, const char *value)
{
    gf_string_replace(field, without_slashes(value));
}

static bool read_arguments(char *const *arguments, size_t count, gf_recipe *recipe, gf_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const char *word = arguments[i];
        bool output = strcmp(word, "-o") == 0 || strcmp(word, "--output") == 0;
        bool root = strcmp(word, "--root") == 0;
        if ((output || root || takes_a_file(word)) && (i + 1 == count || !arguments[i + 1][0]))
            return gf_fail(error, "%s needs a value", word);
        if (output || root) {
            set_path(output ? &recipe->output : &recipe->root, arguments[++i]);
        } else if (takes_a_file(word)) {
            GF_PUSH(&recipe->flags, gf_strdup(word));
            GF_PUSH(&recipe->flags, gf_strdup(arguments[++i]));
        } else if (strncmp(word, "--root=", 7) == 0) {
            set_path(&recipe->root, word + 7);
        } else if (strncmp(word, "--output=", 9) == 0) {
            set_path(&recipe->output, word + 9);
        } else if (strncmp(word, "-o", 2) == 0) {
            set_path(&recipe->output, word + 2);
        } else if (strcmp(word, "-c") == 0) {
            recipe->objects_only = true;
        } else if (!add_input(recipe, word, error)) {
            return false;
        }
    }
    return true;
}

static bool check_inputs(const gf_recipe *recipe, gf_error *error)
{
    if (recipe->objects_only && recipe->objects.count > 0)
        return gf_fail(error, "%s: with -c, every input must be a .c file",
                       recipe->objects.items[0]);
    if (recipe->sources.count + recipe->objects.count == 0)
        return gf_fail(error, "nothing to build: name the adapter's and the gateway's .c files");
    for (size_t i = 0; i < recipe->sources.count; i++)
        if (access(recipe->sources.items[i], R_OK) != 0)
            return gf_fail(error, "%s: %s", recipe->sources.items[i], strerror(errno));
    for (size_t i = 0; i < recipe->objects.count; i++) {
        char *built = gf_format("%s/" GF_BUILT_FILE, recipe->objects.items[i]);
        bool whole = access(built, R_OK) == 0;
        free(built);
        if (!whole)
            return gf_fail(error, "%s holds no objects: make it with grantfence cc -c",
                           recipe->objects.items[i]);
    }
    return true;
}

static bool check_output(const gf_recipe *recipe, gf_error *error)
{
    if (recipe->output == NULL || recipe->output[0] == '\0')
        return gf_fail(error, "no output: add -o NAME.gf%s", recipe->objects_only ? "o" : "");
    if (recipe->objects_only != ends_with(recipe->output, GF_OBJECTS_SUFFIX))
        return gf_fail(error, "-o %s: the name ends in .gfo with -c, and only then",
                       recipe->output);
    return true;
}

static bool resolve_root(gf_recipe *recipe, gf_error *error)
{
    const char *given = recipe->root ? recipe->root : ".";
    char *root = gf_path_is_folder(given) ? realpath(given, NULL) : NULL;
    if (root == NULL)
        return gf_fail(error, "--root %s: no such folder", given);
    free(recipe->root);
    recipe->root = root;
    return true;
}

bool gf_recipe_parse(char *const *arguments, size_t count, gf_recipe *recipe, gf_error *error)
{
    return read_arguments(arguments, count, recipe, error) && check_inputs(recipe, error) &&
           check_output(recipe, error) && resolve_root(recipe, error);
}

void gf_recipe_clear(gf_recipe *recipe)
{
    free(recipe->output);
    free(recipe->root);
    gf_strings_clear(&recipe->sources);
    gf_strings_clear(&recipe->objects);
    gf_strings_clear(&recipe->flags);
}
