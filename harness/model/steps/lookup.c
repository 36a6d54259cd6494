/* The session searches or lists tools, which must change no grant. */
#include "harness/model/step.h"

static bool is_implemented(const gf_target *target)
{
    return target->lookup != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->lookup(with->session);
}

const gf_step_type gf_step_lookup = {
    .name = "lookup",
    .verb = "looks tools up",
    .is_implemented = is_implemented,
    .call = call,
    .traits = GF_STEP_ASIDE | GF_STEP_REPEATS,
    .weight = 2,
    .first_weight = 2,
};
