#include "cli/command.h"

// clang-format off
const gf_command *const gf_command_table[] = {
    &gf_command_demo,
    &gf_command_check,
    &gf_command_fuzz,
    &gf_command_race,
    &gf_command_replay,
    &gf_command_scan,
    &gf_command_export,
    &gf_command_corpus_merge,
    &gf_command_corpus_prune,
    &gf_command_init,
    &gf_command_cc,
    &gf_command_explain,
    &gf_command_version,
    NULL,
};
// clang-format on
