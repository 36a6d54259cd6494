#include "harness/judge/model.h"

static gf_toolset tools_of_groups(const gf_policy *policy, gf_names names)
{
    gf_toolset tools = {0};
    for (size_t i = 0; i < names.count; i++) {
        int group = gf_policy_group(policy, names.items[i]);
        if (group >= 0)
            gf_toolset_join(&tools, &policy->groups[group].tools);
    }
    return tools;
}

gf_toolset gf_model_allowed(const gf_policy *policy, const gf_grant *grant)
{
    gf_toolset tools = {0};
    if (grant->kind == GF_GRANT_LIST) {
        for (size_t i = 0; i < grant->names.count; i++)
            gf_toolset_add(&tools, gf_policy_tool(policy, grant->names.items[i]));
    } else if (grant->kind == GF_GRANT_GROUPS) {
        gf_toolset disabled = tools_of_groups(policy, grant->disabled);
        tools = tools_of_groups(policy, grant->names);
        gf_toolset_drop(&tools, &disabled);
    } else if (grant->kind == GF_GRANT_OMITTED && policy->omitted_gives_ceiling) {
        tools = policy->ceiling;
    }
    gf_toolset_keep(&tools, &policy->ceiling);
    return tools;
}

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
        gf_toolset own = gf_model_allowed(policy, &step->grant);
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

bool gf_model_authentic(const gf_policy *policy, const gf_step *step, const gf_ask *ask)
{
    if (policy->token == GF_TOKEN_UNUSED)
        return true;
    if (step->empty_token)
        return false;
    return ask->raw.data ? gf_bytes_contain(ask->raw, "$TOKEN") : ask->token == GF_TOKEN_RIGHT;
}
