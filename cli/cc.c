/* grantfence cc: builds a C target. The work is done in cc/. */
#include "cc/cc.h"
#include "cli/command.h"

static bool build_target(const gf_options *options, gf_error *error)
{
    return gf_cc_run(options->home, options->operands.items, options->operands.count, error);
}

const gf_command gf_command_cc = {
    .name = "cc",
    .operands = GF_CC_OPERANDS,
    .least = 1,
    .most = GF_ANY_NUMBER,
    .summary = "build a C target from its sources",
    .details = gf_cc_help,
    .keeps_flags = true,
    .act = build_target,
};
