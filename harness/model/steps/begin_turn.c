/* The session's turn begins, unless it has. Any step begins one, but only this one can be paused
 * meanwhile. The executor's planner makes the call. */
#include "harness/model/step.h"

static bool is_implemented(const gf_target *target)
{
    return target->begin_turn != NULL;
}

const gf_step_type gf_step_begin_turn = {
    .name = "begin_turn",
    .verb = "begins its turn",
    .is_implemented = is_implemented,
};
