/* The gateway says what a grant offers: stubs, listings and hints. */
#include "harness/model/field.h"
#include "harness/model/state.h"

static unsigned grant_kinds(const gf_policy *policy)
{
    return policy->execute_grants;
}

static bool is_implemented(const gf_target *target)
{
    return target->offer != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->offer(with->session, &with->step->grant);
}

const gf_step_type gf_step_offer = {
    .name = "offer",
    .verb = "asks what is on offer with ",
    .fields = {&gf_field_grant},
    .grant_kinds = grant_kinds,
    .apply = gf_state_grant,
    .is_implemented = is_implemented,
    .call = call,
    .traits = GF_STEP_SHOWS | GF_STEP_REPEATS,
    .weight = 2,
    .first_weight = 2,
};
