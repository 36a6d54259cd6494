#include "cli/command.h"

const gf_command *const gf_command_table[] = {
    &gf_command_cc,
    &gf_command_version,
    NULL,
};
