/* The session's turn ends, though it may go on on the same thread. The executor's planner
 * makes the calls. */
#include "harness/model/step.h"

static bool is_implemented(const gf_target *target)
{
    return target->begin_turn != NULL || target->end_turn != NULL;
}

const gf_step_type gf_step_end_turn = {
    .name = "end_turn",
    .verb = "ends its turn",
    .is_implemented = is_implemented,
    .weight = 1,
    .first_weight = 1,
};
