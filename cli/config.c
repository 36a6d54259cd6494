#include "cli/config.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/path.h"
#include "base/yaml/yaml.h"
#include "cli/target.h"

/* But for "format", "target" and "targets", a key is the option of the same name. */
#define TARGET_KEYS                                                                                \
    "target python watch engine jobs allow-env allow-write allow-port allow-network step-timeout"
#define TOP_KEYS                                                                                   \
    "format targets " TARGET_KEYS " corpus baseline time scan no-scan exclude all grant-word "     \
    "session-word scope-word"

enum { MOST_TARGETS = 64 };

static const char path_keys[] = "python corpus baseline scan allow-write";
/* These describe the project's own targets, and would mislead a run on any other. */
static const char project_keys[] = "baseline scan watch";
static const char label_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

typedef struct entry {
    const char *label; /* NULL for the lone "target" */
    char *target;
    const yaml_node_t *settings;
} entry;

typedef struct config {
    gf_yaml yaml;
    const yaml_node_t *top;
    char *folder;
    GF_ARRAY(entry) entries;
    const gf_command *command;
    const gf_options *typed; /* what the command line gave */
    bool foreign;            /* its TARGET is not one of the file's */
} config;

static char *resolve_path(const config *file, const char *path)
{
    if (strncmp(path, "~/", 2) == 0 && getenv("HOME") != NULL)
        return gf_path_join(getenv("HOME"), path + 2);
    return gf_path_join(file->folder, path);
}

static bool read_flag(const char *text, const gf_option *option, gf_options *options,
                      gf_error *error)
{
    if (gf_words_have("true True TRUE yes Yes on", text))
        return gf_option_set(options, option, NULL, error);
    return gf_words_have("false False FALSE no No off", text) ||
           gf_fail(error, "\"%.80s\" is neither true nor false", text);
}

static bool read_value(const config *file, const yaml_node_t *node, const gf_option *option,
                       gf_options *options, gf_error *error)
{
    const char *text = gf_yaml_text(node);
    bool flag = option->kind == GF_OPTION_FLAG;
    if (text == NULL)
        return gf_fail(error, "expected %s%s, but found %s",
                       flag ? "true or false" : option->value_name,
                       option->kind == GF_OPTION_LIST ? " or a list of them" : "",
                       node->type == YAML_SEQUENCE_NODE  ? "a list"
                       : node->type == YAML_MAPPING_NODE ? "keys and values"
                                                         : "nothing");
    if (flag)
        return read_flag(text, option, options, error);
    bool on_path = strcmp(option->name, "python") == 0 && strchr(text, '/') == NULL;
    bool is_path = *text != '\0' && gf_words_have(path_keys, option->name) && !on_path;
    char *value = is_path ? resolve_path(file, text) : gf_strdup(text);
    bool ok = gf_option_set(options, option, value, error);
    free(value);
    return ok;
}

static bool read_option(const config *file, const yaml_node_t *node, const gf_option *option,
                        gf_options *options, gf_error *error)
{
    bool list = option->kind == GF_OPTION_LIST;
    const yaml_node_t *item = list ? gf_yaml_item(&file->yaml, node, 0) : node;
    for (size_t i = 1; item != NULL; i++) {
        if (!read_value(file, item, option, options, error))
            return gf_fail_within(error, "%s", option->name) ||
                   gf_yaml_blame(&file->yaml, item, error);
        item = list ? gf_yaml_item(&file->yaml, node, i) : NULL;
    }
    return true;
}

static bool applies(const config *file, const gf_option *option)
{
    const char *name = option->name, *command = file->command->name;
    if (gf_options_given(file->typed, name) || (file->foreign && gf_words_have(project_keys, name)))
        return false;
    if (strcmp(name, "time") == 0)
        return strcmp(command, "check") == 0 && !gf_options_given(file->typed, "runs");
    /* A known finding is replayed in order to be seen. */
    if (strcmp(name, "baseline") == 0 && strcmp(command, "replay") == 0)
        return false;
    return strcmp(name, "scan") == 0 || gf_words_have(file->command->options, name);
}

/* Every value is checked, also one that does not apply or when `options` is NULL. */
static bool read_settings(const config *file, const yaml_node_t *node, gf_options *options,
                          gf_error *error)
{
    gf_options unused = {0};
    gf_yaml_pair pair;
    bool ok = true;
    for (size_t i = 0; ok && gf_yaml_pair_at(&file->yaml, node, i, &pair); i++) {
        const gf_option *option = gf_option_find(pair.key);
        if (option == NULL || strcmp(pair.key, "format") == 0)
            continue;
        bool used = options != NULL && applies(file, option);
        ok = read_option(file, pair.value, option, used ? options : &unused, error);
    }
    gf_options_clear(&unused);
    return ok;
}

static bool refuse(const config *file, const yaml_node_t *node, const char *why, gf_error *error)
{
    return gf_fail(error, "%s", why) || gf_yaml_blame(&file->yaml, node, error);
}

static bool add_entry(config *file, const char *label, const yaml_node_t *node, gf_error *error)
{
    bool detailed = label != NULL && node->type == YAML_MAPPING_NODE;
    if (detailed && (!gf_yaml_check_keys(&file->yaml, node, TARGET_KEYS, error) ||
                     !read_settings(file, node, NULL, error)))
        return false;
    const char *target = gf_yaml_text(detailed ? gf_yaml_get(&file->yaml, node, "target") : node);
    if (target == NULL || *target == '\0')
        return refuse(file, node, "expected one target, like \"target: adapter.py\"", error);

    char *resolved = gf_target_join(gf_target_split(target, file->typed->home, file->folder));
    GF_PUSH(&file->entries, (entry){label, resolved, detailed ? node : NULL});
    return true;
}

static bool read_entries(config *file, gf_error *error)
{
    const yaml_node_t *lone = gf_yaml_get(&file->yaml, file->top, "target");
    const yaml_node_t *named = gf_yaml_get(&file->yaml, file->top, "targets");
    if (named == NULL)
        return lone == NULL || add_entry(file, NULL, lone, error);
    if (lone != NULL)
        return refuse(file, lone, "give \"target\" or \"targets\", not both", error);
    if (named->type != YAML_MAPPING_NODE)
        return refuse(file, named,
                      "targets: give each a name, like \"api: adapter.py\", with no dash before "
                      "it; for just one, write \"target: adapter.py\"",
                      error);

    gf_yaml_pair pair;
    bool ok = gf_yaml_check_keys(&file->yaml, named, NULL, error);
    for (size_t i = 0; ok && gf_yaml_pair_at(&file->yaml, named, i, &pair); i++) {
        if (*pair.key == '\0' || pair.key[strspn(pair.key, label_letters)] != '\0')
            return refuse(file, pair.name, "a target's name may hold letters, digits, - and _",
                          error);
        if (i == MOST_TARGETS)
            return gf_fail(error, "more than %d targets", MOST_TARGETS) ||
                   gf_yaml_blame(&file->yaml, pair.name, error);
        ok = add_entry(file, pair.key, pair.value, error);
    }
    return ok;
}

static bool read_top(config *file, gf_error *error)
{
    if (file->top != NULL && file->top->type != YAML_MAPPING_NODE)
        return refuse(file, file->top, "expected keys and values, like \"target: adapter.py\"",
                      error);
    const yaml_node_t *format = gf_yaml_get(&file->yaml, file->top, "format");
    if (format != NULL && (gf_yaml_text(format) == NULL || strcmp(gf_yaml_text(format), "1") != 0))
        return refuse(file, format,
                      "\"format\" is this file's version, and this grantfence reads only 1; "
                      "a report's format is chosen by --format",
                      error);
    return gf_yaml_check_keys(&file->yaml, file->top, TOP_KEYS, error) && read_entries(file, error);
}

static const entry *find_entry(const config *file, const char *word)
{
    const entry *by_target = NULL;
    for (size_t i = 0; i < file->entries.count; i++) {
        const entry *candidate = &file->entries.items[i];
        if (candidate->label != NULL && strcmp(candidate->label, word) == 0)
            return candidate;
        if (by_target == NULL && gf_target_same(candidate->target, word, file->typed->home))
            by_target = candidate;
    }
    return by_target;
}

static bool apply_entry(const config *file, const entry *chosen, gf_options *options,
                        gf_error *error)
{
    if (options->operands.count == 0)
        GF_PUSH(&options->operands, NULL);
    free(options->operands.items[0]);
    options->operands.items[0] = gf_strdup(chosen->target);
    options->label = gf_strdup(chosen->label);
    if (chosen->label != NULL) {
        char *own = gf_path_join(options->corpus, chosen->label);
        free(options->corpus);
        options->corpus = own;
    }
    return read_settings(file, chosen->settings, options, error);
}

static bool apply_all(const config *file, gf_options *options, gf_error *error)
{
    if (file->entries.count == 1)
        return apply_entry(file, &file->entries.items[0], options, error);
    for (size_t i = 0; i < file->entries.count; i++) {
        gf_options *own = gf_alloc(1, sizeof *own);
        *own = gf_options_copy(options);
        GF_PUSH(&options->targets, own);
        if (!apply_entry(file, &file->entries.items[i], own, error))
            return false;
    }
    return true;
}

/* Whichever targets this run takes, paths start where they do for a bare `check`. */
static void place_sources(const config *file, gf_options *options)
{
    gf_strings folders = {0};
    for (size_t i = 0; i < file->entries.count; i++) {
        char *folder = gf_target_sources(file->entries.items[i].target, options->home);
        if (folder != NULL)
            gf_strings_add(&folders, folder);
        free(folder);
    }
    bool lone = folders.count == 1 && gf_paths_within(&options->scan, folders.items[0]);
    options->root = gf_strdup(lone ? folders.items[0] : file->folder);
    if (options->scan.count == 0 && !gf_command_takes_target(file->command))
        options->scan = folders;
    else
        gf_strings_clear(&folders);
}

/* `replay` takes files after its TARGET, and no target is named as a reproducer is. */
static bool lacks_target(const gf_command *command, const gf_strings *operands)
{
    return strcmp(command->name, "replay") == 0 &&
           (operands->count == 1 || fnmatch("*.json", operands->items[0], 0) == 0) &&
           strchr(operands->items[0], ':') == NULL;
}

static bool fail_for_target(gf_error *error)
{
    return gf_fail(error, "too few arguments; usage: grantfence replay TARGET PATH... (TARGET can "
                          "be left out if grantfence.yml has just one)");
}

static bool apply(config *file, gf_options *options, gf_error *error)
{
    gf_strings *operands = &options->operands;
    if (lacks_target(file->command, operands)) {
        if (file->entries.count != 1)
            return fail_for_target(error);
        GF_PUSH(operands, NULL);
        memmove(operands->items + 1, operands->items,
                (operands->count - 1) * sizeof *operands->items);
        operands->items[0] = gf_strdup(file->entries.items[0].target);
    }
    bool targeted = gf_command_takes_target(file->command);
    bool named = targeted && options->operands.count > 0;
    const entry *chosen = named ? find_entry(file, options->operands.items[0]) : NULL;
    file->foreign = named && chosen == NULL && file->entries.count > 0;
    if (!gf_options_given(options, "corpus")) {
        char *beside = gf_path_join(file->folder, options->corpus);
        free(options->corpus);
        options->corpus = beside;
    }
    if (!read_settings(file, file->top, options, error))
        return false;
    if (!file->foreign)
        place_sources(file, options);
    if (chosen != NULL)
        return apply_entry(file, chosen, options, error);
    return !targeted || named || apply_all(file, options, error);
}

bool gf_config_apply(const gf_command *command, gf_options *options, gf_error *error)
{
    static const char *const usual_names[] = {"grantfence.yml", "grantfence.yaml"};
    if (!gf_words_have(command->options, "config"))
        return true;
    for (size_t i = 0; options->config == NULL && i < GF_COUNT(usual_names); i++)
        if (access(usual_names[i], F_OK) == 0)
            options->config = gf_strdup(usual_names[i]);
    if (options->config == NULL)
        return !lacks_target(command, &options->operands) || fail_for_target(error);

    gf_options typed = {.home = options->home, .given = options->given};
    config file = {.command = command, .typed = &typed};
    if (!gf_yaml_open(&file.yaml, options->config, error))
        return false;
    file.top = gf_yaml_root(&file.yaml);
    file.folder = gf_path_folder(options->config);
    bool ok = read_top(&file, error) && apply(&file, options, error);
    for (size_t i = 0; i < file.entries.count; i++)
        free(file.entries.items[i].target);
    free(file.entries.items);
    free(file.folder);
    gf_yaml_close(&file.yaml);
    return ok;
}
