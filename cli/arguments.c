/* From the words of the command line to a command and its options. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "cli/command.h"

static const struct {
    const char *from, *to;
} short_names[] = {{"-o", "--output"}, {"-h", "--help"}};

static const char *long_name(const char *word)
{
    for (size_t i = 0; i < GF_COUNT(short_names); i++)
        if (strcmp(word, short_names[i].from) == 0)
            return short_names[i].to;
    return word;
}

/* Adds the first words of the commands, or with `first` the second words that follow it. */
static void list_words(const char *first, gf_text *words)
{
    for (const gf_command *const *row = gf_command_table; *row != NULL; row++) {
        char *rest = gf_strdup((*row)->name), *head = strsep(&rest, " ");
        if (first == NULL && !gf_words_have(words->data, head))
            gf_text_join(words, " ", head);
        else if (first != NULL && rest != NULL && strcmp(first, head) == 0)
            gf_text_join(words, " ", rest);
        free(head);
    }
}

static bool refuse_command(char *const *words, gf_text *names, gf_error *error)
{
    if (names->size > 0 && (words[1] == NULL || words[1][0] == '-'))
        return gf_fail(error, "%s must be followed by one of: %s", words[0], names->data);
    if (names->size > 0)
        return gf_fail_unknown(error, "command", words[1], names->data) ||
               gf_fail_within(error, "%s", words[0]);
    if (words[0][0] == '-')
        return gf_fail(error, "the command comes before \"%.80s\"; see grantfence --help",
                       words[0]);
    list_words(NULL, names);
    return gf_fail_unknown(error, "command", words[0], names->data);
}

/* Returns the words that follow the command's name, or NULL. Asked for help on the first word of
 * two, it leaves `command` NULL, since the overview lists them. */
static char *const *find_command(char *const *words, const gf_command **command,
                                 gf_options *options, gf_error *error)
{
    gf_text seconds = {0};
    list_words(words[0], &seconds);
    const char *second = seconds.size > 0 ? words[1] : NULL;
    char *name = gf_format("%s%s%s", strcmp(words[0], "--version") == 0 ? "version" : words[0],
                           second ? " " : "", second ? second : "");
    for (const gf_command *const *row = gf_command_table; *row != NULL; row++)
        if (strcmp((*row)->name, name) == 0)
            *command = *row;
    options->help |= second != NULL && strcmp(long_name(second), "--help") == 0;
    bool ok = *command != NULL || (seconds.size > 0 && options->help) ||
              refuse_command(words, &seconds, error);
    free(name);
    gf_text_clear(&seconds);
    return ok ? words + 1 + (second != NULL) : NULL;
}

static bool takes(const gf_command *command, const gf_option *option)
{
    return strcmp(option->name, "help") == 0 || gf_words_have(command->options, option->name);
}

static bool refuse_option(const gf_command *command, const char *word, const gf_option *option,
                          gf_error *error)
{
    if (option != NULL)
        return gf_fail(error, "%s takes no --%s; see grantfence %s --help", command->name,
                       option->name, command->name);
    gf_text names = {0};
    for (option = gf_option_table; option->name != NULL; option++)
        if (takes(command, option))
            gf_text_printf(&names, "%s--%s", names.size ? " " : "", option->name);
    gf_fail_unknown(error, "option", word, names.data);
    gf_text_clear(&names);
    return false;
}

/* `value` is what followed an equals sign, or NULL. Takes the next word if it needs one. */
static bool read_value(const gf_option *option, const char *value, char *const **next,
                       gf_options *options, gf_error *error)
{
    if (option->kind == GF_OPTION_FLAG && value != NULL)
        return gf_fail(error, "--%s takes no value", option->name);
    if (option->kind != GF_OPTION_FLAG && value == NULL) {
        if (**next == NULL || strncmp(**next, "--", 2) == 0)
            return gf_fail(error, "--%s needs a value: --%s %s", option->name, option->name,
                           option->value_name);
        value = *(*next)++;
    }
    return gf_option_set(options, option, value, error) ||
           gf_fail_within(error, "--%s", option->name);
}

static bool read_option(const gf_command *command, char *const **next, gf_options *options,
                        gf_error *error)
{
    const char *word = long_name(*(*next)++), *equals = strchr(word, '=');
    char *name = gf_format("%.*s", (int)strcspn(word, "="), word);
    const gf_option *option = name[1] == '-' ? gf_option_find(name + 2) : NULL;
    bool ok = true;
    if (option != NULL && takes(command, option))
        ok = read_value(option, equals ? equals + 1 : NULL, next, options, error);
    else if (command->keeps_flags)
        GF_PUSH(&options->operands, gf_strdup((*next)[-1]));
    else
        ok = refuse_option(command, name, option, error);
    free(name);
    return ok;
}

static bool read_words(const gf_command *command, char *const *next, gf_options *options,
                       gf_error *error)
{
    bool ok = true, only_operands = false;
    gf_error later;
    while (*next != NULL) {
        if (only_operands || (*next)[0] != '-' || (*next)[1] == '\0') {
            GF_PUSH(&options->operands, gf_strdup(*next++));
        } else if (strcmp(*next, "--") == 0) {
            only_operands = true;
            next++;
        } else if (!read_option(command, &next, options, ok ? error : &later)) {
            ok = false;
        }
    }
    return ok;
}

static bool count_operands(const gf_command *command, const gf_strings *operands, gf_error *error)
{
    const char *usage = command->operands ? command->operands : "";
    if (operands->count < command->least)
        return gf_fail(error, "too few arguments; usage: grantfence %s %s", command->name, usage);
    if (operands->count > command->most)
        return gf_fail(error, "unexpected argument \"%.200s\"; usage: grantfence %s %s",
                       operands->items[command->most], command->name, usage);
    return true;
}

bool gf_arguments_read(char *const *arguments, const gf_command **command, gf_options *options,
                       gf_error *error)
{
    if (arguments[0] == NULL)
        return gf_fail(error, "name a command; try grantfence demo, or grantfence --help");
    if (strcmp(long_name(arguments[0]), "--help") == 0 || strcmp(arguments[0], "help") == 0) {
        options->help = true;
        return arguments[1] == NULL || find_command(arguments + 1, command, options, error);
    }
    char *const *rest = find_command(arguments, command, options, error);
    if (*command == NULL)
        return rest != NULL;
    bool ok = read_words(*command, rest, options, error);
    return options->help || (ok && count_operands(*command, &options->operands, error));
}
