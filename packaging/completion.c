/* Completion for bash. Where it offers nothing, the shell offers files. */
#include <stdlib.h>
#include <string.h>

#include "cli/catalog.h"
#include "packaging/pages.h"

static const char opening[] =
    "# Completion for grantfence, made by its build.\n"
    "_grantfence() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local options=--help words=\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    [[ $word != = ]] || word=\n";

static const char closing[] = "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -o default -F _grantfence grantfence\n";

/* An option with a fixed set of values names them in its help, and its check knows which of the
 * help's words they are. */
static void write_choices(gf_text *text, const gf_option *option)
{
    gf_error ignored;
    if (option->check == NULL || option->check("no-such-value", &ignored))
        return;
    char *help = gf_strdup(option->help);
    for (char *rest = help, *word; (word = strsep(&rest, " ,;()")) != NULL;)
        if (word[0] != '\0' && option->check(word, &ignored))
            gf_text_printf(text, " %s", word);
    free(help);
}

static void write_commands(gf_text *text)
{
    gf_text_add(text, "    local name names=(");
    for (const gf_command *const *row = gf_command_table; *row != NULL; row++)
        gf_text_printf(text, " '%s'", (*row)->name);
    gf_text_add(text, ")\n"
                      "    case \"$COMP_CWORD:${COMP_WORDS[*]:1:2} \" in\n"
                      "    1:*) options+=' --version' words=${names[*]%% *} ;;\n");
    for (const gf_command *const *row = gf_command_table; *row != NULL; row++) {
        gf_text_printf(text, "    *:'%s '*) options+='", (*row)->name);
        gf_pages_list_options(text, *row, " ");
        gf_text_add(text, "' words='");
        bool takes_rule = (*row)->operands != NULL && strstr((*row)->operands, "RULE") != NULL;
        for (size_t i = 0; takes_rule && gf_rule_at(i) != NULL; i++)
            gf_text_printf(text, " %s", gf_rule_at(i)->id);
        gf_text_add(text, "' ;;\n");
    }
    gf_text_add(text, "    2:*) for name in \"${names[@]}\"; do\n"
                      "        [[ $name != \"${COMP_WORDS[1]} \"* ]] || words+=\" ${name#* }\"\n"
                      "    done ;;\n"
                      "    esac\n");
}

static void write_values(gf_text *text)
{
    gf_text_add(text, "    case $before in\n");
    for (const gf_option *option = gf_option_table; option->name != NULL; option++) {
        if (option->kind == GF_OPTION_FLAG)
            continue;
        gf_text_printf(text, "    --%s) words='", option->name);
        write_choices(text, option);
        gf_text_add(text, "' ;;\n");
    }
    gf_text_add(text, "    *) [[ $word != -* ]] || words=$options ;;\n"
                      "    esac\n");
}

void gf_completion_write(gf_text *text)
{
    gf_text_add(text, opening);
    write_commands(text);
    write_values(text);
    gf_text_add(text, closing);
}
