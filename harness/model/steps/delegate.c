/* A child asks for a list of tools, gets at most its parent's, and sends requests. */
#include "harness/model/field.h"
#include "harness/model/state.h"

static bool is_implemented(const gf_target *target)
{
    return target->delegate != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->delegate(with->session, with->execution);
}

const gf_step_type gf_step_delegate = {
    .name = "delegate",
    .verb = "starts a child that asks for ",
    .fields = {&gf_field_grant, &gf_field_server, &gf_field_empty_token, &gf_field_child,
               &gf_field_requests},
    .apply = gf_state_limit,
    .is_implemented = is_implemented,
    .call = call,
    .traits = GF_STEP_ASIDE | GF_STEP_REPEATS,
    .weight = 4,
    .first_weight = 4,
};
