/* The session ends, and takes no step after this. The executor's planner makes the calls. */
#include "harness/model/step.h"

const gf_step_type gf_step_close = {
    .name = "close",
    .verb = "ends",
    .weight = 1,
};
