/* The session's paused step goes on. */
#include "harness/model/step.h"

const gf_step_type gf_step_resume = {
    .name = "resume",
    .verb = "goes on",
};
