/* The session ends, and takes no step after this. The executor's planner makes the calls. */
#include "harness/model/state.h"

static void apply(gf_state *state, const gf_step *step)
{
    if (step->pause.hit == 0) /* until it goes on, its token may still be good */
        state->ended |= 1U << step->session % GF_SESSIONS_MAX;
}

const gf_step_type gf_step_close = {
    .name = "close",
    .verb = "ends",
    .apply = apply,
    .weight = 1,
};
