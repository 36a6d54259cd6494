/* The installed files that describe the command line, made from its own tables. */
#ifndef GF_PAGES_H
#define GF_PAGES_H

#include "cli/command.h"

void gf_manual_write(gf_text *text);
void gf_completion_write(gf_text *text);

/* Adds the options that `command` takes, as "--name", with `separator` before each. */
void gf_pages_list_options(gf_text *text, const gf_command *command, const char *separator);

#endif
