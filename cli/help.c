/* The help, made from the tables of commands and options. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "cli/command.h"

static const char targets[] =
    "\nTARGET is one of:\n"
    "  gateway, gateway:FAULT  the bundled gateway, correct or with a planted fault\n"
    "  hermes:CHECKOUT         a checkout of hermes-agent\n"
    "  mcp:FILE.yml            an MCP server, as that file describes it\n"
    "  ADAPTER.py              your adapter for a Python gateway\n"
    "  FOLDER                  your C target, built by grantfence cc\n"
    "  NAME                    one of the targets in grantfence.yml\n";

static const char statuses[] =
    "\nExit status: 0 nothing new; 1 findings; 2 the run could not be made or trusted.\n";

static void write_row(gf_text *text, const char *prefix, const char *name, const char *value,
                      const char *help)
{
    char *left = gf_format("%s%s %s", prefix, name, value ? value : "");
    gf_text_printf(text, "  %-23s %s", left, help);
    free(left);
}

static void write_overview(gf_text *text)
{
    gf_text_add(text, "grantfence finds faults in the capability boundary of an agent gateway.\n\n"
                      "Usage: grantfence COMMAND [OPTION...]\n\nCommands:\n");
    for (const gf_command *const *row = gf_command_table; *row != NULL; row++) {
        write_row(text, "", (*row)->name, (*row)->operands, (*row)->summary);
        gf_text_add(text, "\n");
    }
    gf_text_printf(text, "%s%s", targets, statuses);
    gf_text_add(text, "For a command's options, run grantfence COMMAND --help.\n");
}

static void write_options(gf_text *text, const gf_command *command)
{
    gf_text_add(text, "\nOptions:\n");
    for (const gf_option *option = gf_option_table; option->name != NULL; option++) {
        if (!gf_words_have(command->options, option->name))
            continue;
        write_row(text, "--", option->name, option->value_name, option->help);
        if (strcmp(option->name, "jobs") == 0 && !gf_command_takes_target(command))
            gf_text_add(text, " (default: one for each core)");
        else if (option->fallback != NULL)
            gf_text_printf(text, " (default: %s)", option->fallback);
        gf_text_add(text, "\n");
    }
}

void gf_help_write(gf_text *text, const gf_command *command)
{
    if (command == NULL) {
        write_overview(text);
        return;
    }
    const char *operands = command->operands ? command->operands : "";
    gf_text_printf(text, "Usage: grantfence %s%s%s%s\n\n%c%s.\n", command->name,
                   *operands ? " " : "", operands, command->options ? " [OPTION...]" : "",
                   toupper(command->summary[0]), command->summary + 1);
    if (command->details != NULL)
        gf_text_add(text, command->details);
    if (command->options != NULL)
        write_options(text, command);
    if (gf_command_takes_target(command))
        gf_text_add(text, targets);
    if (command->report != NULL)
        gf_text_add(text, statuses);
}
