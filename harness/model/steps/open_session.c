/* The session opens, and does nothing else. Any first step opens it, but only this one can be
 * paused meanwhile. The executor's planner makes the call. */
#include "harness/model/step.h"

static bool is_implemented(const gf_target *target)
{
    return target->open_session != NULL;
}

const gf_step_type gf_step_open_session = {
    .name = "open_session",
    .verb = "opens",
    .is_implemented = is_implemented,
};
