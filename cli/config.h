/* grantfence.yml: the options that a project gives every time, and its targets. */
#ifndef GF_CONFIG_H
#define GF_CONFIG_H

#include "cli/command.h"

/* Fills in what the command line left open, from --config or else ./grantfence.yml if there is
 * one. A TARGET that the file names is replaced by what it stands for. */
GF_MUST_USE bool gf_config_apply(const gf_command *command, gf_options *options, gf_error *error);

#endif
