#include "cc/recipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cc/cc.h"
#include "cc/unit.h"

const char gf_cc_help[] =
    "The target is built once for each sanitizer. An INPUT is a C or C++ file, or a\n"
    ".gfo folder made with -c. Any other flag goes to clang, to compile and to link.\n"
    "A function named __wrap_NAME replaces NAME for callers in other files.\n"
    "\n"
    "Options:\n"
    "  -o FOLDER               the folder to make: NAME.gf, or NAME.gfo with -c\n"
    "  -c                      make objects that several targets can reuse\n"
    "  --root FOLDER           what paths in findings are relative to (default: .)\n"
    "  --compile-commands FILE add the sources of a project's compile_commands.json\n"
    "  --only PATTERN          take only the entries that match\n"
    "  --exclude PATTERN       leave out the entries that match\n"
    "  --plugin NAME=PATTERN   build the entries that match as the file NAME, for dlopen\n"
    "\n"
    "A PATTERN is a glob for a file or folder in the path of an entry's source or\n"
    "object, such as tests, 'src/*_win.c' or server.dir. The last three may be repeated.\n";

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

static void add_input(gf_recipe *recipe, const char *argument)
{
    char *path = without_slashes(argument);
    bool flag = argument[0] == '-';
    if (!flag && gf_unit_language_of(path) != GF_UNIT_OTHER)
        gf_strings_add(&recipe->sources, path);
    else if (!flag && ends_with(path, GF_OBJECTS_SUFFIX))
        gf_strings_add(&recipe->objects, path);
    else
        GF_PUSH(&recipe->flags, gf_strdup(argument));
    free(path);
}

static bool add_plugin(gf_recipe *recipe, const char *value, gf_error *error)
{
    size_t length = strcspn(value, "=/"), i = 0;
    if (length == 0 || value[length] != '=' || value[length + 1] == '\0')
        return gf_fail(error,
                       "--plugin %s: write NAME=PATTERN, where NAME is a file's name "
                       "without its folder, as in auth.so=plugins/auth",
                       value);
    char *name = gf_format("%.*s", (int)length, value);
    while (i < recipe->plugins.count && strcmp(recipe->plugins.items[i].name, name) != 0)
        i++;
    if (i == recipe->plugins.count)
        GF_PUSH(&recipe->plugins, (gf_plugin_choice){.name = gf_strdup(name)});
    gf_strings_add(&recipe->plugins.items[i].patterns, value + length + 1);
    free(name);
    return true;
}

typedef enum option { OUTPUT, ROOT, DATABASE, ONLY, EXCLUDE, PLUGIN, OPTIONS } option;

/* OPTIONS if `word` is none of ours. Sets `value` if the word holds that too. */
static option find_option(const char *word, const char **value)
{
    static const char *const names[OPTIONS] = {"--output", "--root",    "--compile-commands",
                                               "--only",   "--exclude", "--plugin"};
    if (strncmp(word, "-o", 2) == 0) {
        *value = word[2] != '\0' ? word + 2 : NULL;
        return OUTPUT;
    }
    size_t length = strcspn(word, "=");
    option found = OUTPUT;
    while (found < OPTIONS &&
           (strlen(names[found]) != length || strncmp(word, names[found], length) != 0))
        found++;
    *value = found < OPTIONS && word[length] == '=' ? word + length + 1 : NULL;
    return found;
}

static bool set_option(gf_recipe *recipe, option which, const char *given, gf_error *error)
{
    char *value = without_slashes(given);
    bool ok = true;
    if (which == PLUGIN)
        ok = add_plugin(recipe, value, error);
    else if (which == ONLY || which == EXCLUDE)
        gf_strings_add(which == ONLY ? &recipe->only : &recipe->excluded, value);
    else if (which != DATABASE)
        gf_string_replace(which == OUTPUT ? &recipe->output : &recipe->root, gf_strdup(value));
    else if (recipe->database != NULL)
        ok = gf_fail(error, "--compile-commands is given twice: build the first with -c, and "
                            "name its .gfo folder");
    else
        recipe->database =
            gf_format("%s%s", value, gf_path_is_folder(value) ? "/compile_commands.json" : "");
    free(value);
    return ok;
}

static bool read_arguments(char *const *arguments, size_t count, gf_recipe *recipe, gf_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const char *word = arguments[i], *value = NULL;
        option which = find_option(word, &value);
        if (which == OPTIONS && !takes_a_file(word)) {
            if (strcmp(word, "-c") == 0)
                recipe->objects_only = true;
            else
                add_input(recipe, word);
            continue;
        }
        value = value == NULL && i + 1 < count ? arguments[++i] : value;
        if (value == NULL || value[0] == '\0')
            return gf_fail(error, "%s needs a value", word);
        if (which == OPTIONS) {
            GF_PUSH(&recipe->flags, gf_strdup(word));
            GF_PUSH(&recipe->flags, gf_strdup(value));
        } else if (!set_option(recipe, which, value, error)) {
            return false;
        }
    }
    return true;
}

static bool check_inputs(const gf_recipe *recipe, gf_error *error)
{
    if (recipe->objects_only && recipe->objects.count > 0)
        return gf_fail(error, "%s: with -c, every input must be a source file",
                       recipe->objects.items[0]);
    if (recipe->database == NULL &&
        recipe->only.count + recipe->excluded.count + recipe->plugins.count > 0)
        return gf_fail(error, "--only, --exclude and --plugin need --compile-commands");
    if (recipe->objects_only && recipe->plugins.count > 0)
        return gf_fail(error, "--plugin does not go with -c: give it when the target is linked");
    if (recipe->database == NULL && recipe->sources.count + recipe->objects.count == 0)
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
    free(recipe->database);
    gf_strings_clear(&recipe->only);
    gf_strings_clear(&recipe->excluded);
    for (size_t i = 0; i < recipe->plugins.count; i++) {
        free(recipe->plugins.items[i].name);
        gf_strings_clear(&recipe->plugins.items[i].patterns);
    }
    free(recipe->plugins.items);
}
