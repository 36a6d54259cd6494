/* grantfence(1), in roff. */
#include "packaging/pages.h"

static const char opening[] =
    ".TH GRANTFENCE 1 \"\" \"grantfence " GF_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "grantfence \\- find faults in the capability boundary of an agent gateway\n"
    ".SH SYNOPSIS\n"
    ".B grantfence\n.I COMMAND\n.RI [ OPTION ...]\n"
    ".SH DESCRIPTION\n";

static const char closing[] =
    ".SH SEE ALSO\n"
    "The pages in share/doc/grantfence, below the folder where grantfence is installed.\n";

/* Adds `words` and a newline, so that roff takes none of it for a request or a dash. */
static void write_words(gf_text *text, const char *words)
{
    for (const char *at = words; *at != '\0'; at++) {
        if ((at == words || at[-1] == '\n') && (*at == '.' || *at == '\''))
            gf_text_add(text, "\\&");
        if (*at == '-' || *at == '\\')
            gf_text_add(text, *at == '-' ? "\\-" : "\\e");
        else
            gf_text_append(text, at, 1);
    }
    if (text->data[text->size - 1] != '\n')
        gf_text_add(text, "\n");
}

static void write_verbatim(gf_text *text, const char *lines)
{
    gf_text_add(text, ".PP\n.nf\n");
    write_words(text, lines);
    gf_text_add(text, ".fi\n");
}

static void write_command(gf_text *text, const gf_command *command)
{
    gf_text_printf(text, ".SS %s ", command->name);
    write_words(text, command->operands ? command->operands : "");
    write_words(text, command->summary);
    if (command->details != NULL)
        write_verbatim(text, command->details);
    if (command->options == NULL)
        return;
    gf_text names = {0};
    gf_pages_list_options(&names, command, " ");
    gf_text_add(text, ".PP\nOptions:");
    write_words(text, gf_text_bytes(&names).data);
    gf_text_clear(&names);
}

static void write_option(gf_text *text, const gf_option *option)
{
    gf_text_add(text, ".TP\n.B \\-\\-");
    write_words(text, option->name);
    if (option->value_name != NULL) {
        text->size--; /* on the same line */
        gf_text_printf(text, " \\fI%s\\fR\n", option->value_name);
    }
    write_words(text, option->help);
    if (option->fallback != NULL)
        gf_text_printf(text, "(default: %s)\n", option->fallback);
    if (option->kind == GF_OPTION_LIST)
        gf_text_add(text, "(may be repeated)\n");
}

void gf_manual_write(gf_text *text)
{
    gf_text overview = {0};
    gf_help_write(&overview, NULL);
    gf_text_add(text, opening);
    write_verbatim(text, overview.data);
    gf_text_clear(&overview);

    gf_text_add(text, ".SH COMMANDS\n");
    for (const gf_command *const *row = gf_command_table; *row != NULL; row++)
        write_command(text, *row);
    gf_text_add(text, ".SH OPTIONS\n");
    for (const gf_option *option = gf_option_table; option->name != NULL; option++)
        write_option(text, option);
    gf_text_add(text, closing);
}
