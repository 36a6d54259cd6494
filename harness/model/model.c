#include "harness/model/model.h"

gf_expectation *gf_model_expect(const gf_policy *policy, const gf_scenario *scenario)
{
    gf_expectation *all = gf_alloc(scenario->steps.count + 1, sizeof *all);
    const gf_expectation nothing = {.exact = true, .source = -1};
    const gf_expectation *resolved[GF_SESSIONS_MAX] = {0};
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        all[i] = resolved[step->session] ? *resolved[step->session] : nothing;
        if (!gf_step_has_grant(step) || step->grant.kind == GF_GRANT_SESSION)
            continue;
        gf_toolset own = gf_policy_allowed(policy, &step->grant);
        if (step->kind == GF_STEP_DELEGATE) {
            gf_toolset_keep(&all[i].allowed, &own);
            all[i].exact = false;
            continue;
        }
        all[i] = (gf_expectation){own, .exact = true, .source = (int)i};
        if (step->kind == GF_STEP_RESOLVE)
            resolved[step->session] = &all[i];
    }
    return all;
}

bool gf_model_authentic(const gf_policy *policy, const gf_step *step,
                        const gf_step_request *request)
{
    if (policy->token == GF_TOKEN_UNUSED)
        return true;
    if (step->empty_token)
        return false;
    return request->raw.data ? gf_bytes_contain(request->raw, "$TOKEN")
                             : request->token == GF_TOKEN_RIGHT;
}
