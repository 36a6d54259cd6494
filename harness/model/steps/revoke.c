/* Tools are taken from what the session has resolved. Once it has returned, and the policy's delay
 * is over, no new request may use them, until they are granted again. */
#include "harness/model/field.h"
#include "harness/model/state.h"

static void apply(gf_state *state, const gf_step *step)
{
    gf_state_deny(state, step);
    gf_state_remember(state);
}

static bool is_implemented(const gf_target *target)
{
    return target->revoke != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->revoke(with->session, &with->step->grant);
}

const gf_step_type gf_step_revoke = {
    .name = "revoke",
    .verb = "has these revoked: ",
    .fields = {&gf_field_grant},
    .traits = GF_STEP_ASIDE | GF_STEP_WITHDRAWS | GF_STEP_REPEATS,
    .apply = apply,
    .is_implemented = is_implemented,
    .call = call,
    .weight = 3,
    .need = "a revocation",
};
