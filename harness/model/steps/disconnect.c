/* The session's client goes away, and comes back for its next execution. No grant changes. */
#include "harness/model/step.h"

static bool is_implemented(const gf_target *target)
{
    return target->disconnect != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->disconnect(with->session);
}

const gf_step_type gf_step_disconnect = {
    .name = "disconnect",
    .verb = "disconnects",
    .is_implemented = is_implemented,
    .call = call,
    .traits = GF_STEP_ASIDE | GF_STEP_REPEATS,
    .weight = 2,
    .need = "a client that disconnects and comes back",
};
