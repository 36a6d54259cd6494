/* The gateway starts a child process for the session. */
#include "harness/model/step.h"

static bool is_implemented(const gf_target *target)
{
    return target->spawn != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->spawn(with->session);
}

const gf_step_type gf_step_spawn = {
    .name = "spawn",
    .verb = "starts a child process",
    .is_implemented = is_implemented,
    .call = call,
    .weight = 1,
    .first_weight = 1,
};
