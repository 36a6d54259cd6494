/* A script sends requests, under its own grant or else under the session's. */
#include "harness/model/field.h"
#include "harness/model/state.h"

static unsigned grant_kinds(const gf_policy *policy)
{
    return policy->execute_grants;
}

static bool is_implemented(const gf_target *target)
{
    return target->execute != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->execute(with->session, with->execution);
}

const gf_step_type gf_step_execute = {
    .name = "execute",
    .verb = "executes with ",
    .fields = {&gf_field_grant, &gf_field_server, &gf_field_empty_token, &gf_field_kernel,
               &gf_field_overlap, &gf_field_requests},
    .grant_kinds = grant_kinds,
    .apply = gf_state_grant,
    .is_implemented = is_implemented,
    .call = call,
    .traits = GF_STEP_SHOWS | GF_STEP_REPEATS,
    .weight = 10,
    .first_weight = 10,
};
