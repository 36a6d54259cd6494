/* The session resolves a grant, and holds it from then on. */
#include "harness/model/field.h"
#include "harness/model/state.h"

static unsigned grant_kinds(const gf_policy *policy)
{
    return policy->resolve_grants;
}

static void apply(gf_state *state, const gf_step *step)
{
    gf_state_grant(state, step);
    gf_state_remember(state);
    if (!state->policy->sessions_expire)
        state->aged &= ~(1U << step->session % GF_SESSIONS_MAX);
}

static bool is_implemented(const gf_target *target)
{
    return target->resolve != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->resolve(with->session, &with->step->grant);
}

const gf_step_type gf_step_resolve = {
    .name = "resolve",
    .verb = "resolves ",
    .fields = {&gf_field_grant},
    .grant_kinds = grant_kinds,
    .apply = apply,
    .is_implemented = is_implemented,
    .call = call,
    .traits = GF_STEP_REPEATS,
    .weight = 6,
    .first_weight = 40,
};
