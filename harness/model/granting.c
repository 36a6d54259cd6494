#include "harness/model/granting.h"

static bool takes(unsigned kinds, gf_grant_kind kind)
{
    return (kinds >> kind & 1) != 0;
}

/* Sets `grant` to one of `kinds` that allows `tool`. */
static bool find_grant(const gf_policy *policy, unsigned kinds, int tool, gf_grant *grant)
{
    *grant = (gf_grant){GF_GRANT_LIST, .names = {&policy->tools[tool].name, 1}};
    if (takes(kinds, GF_GRANT_LIST))
        return true;
    for (size_t i = 0; takes(kinds, GF_GRANT_GROUPS) && i < policy->group_count; i++) {
        *grant = (gf_grant){GF_GRANT_GROUPS, .names = {&policy->groups[i].name, 1}};
        if (gf_toolset_has(&policy->groups[i].tools, tool))
            return true;
    }
    *grant = (gf_grant){.kind = GF_GRANT_OMITTED};
    return takes(kinds, GF_GRANT_OMITTED) && policy->omitted_gives_ceiling;
}

gf_scenario gf_granting_scenario(const gf_policy *policy, gf_step last, int tool)
{
    gf_scenario scenario = {0};
    gf_step resolve = {.type = &gf_step_resolve};
    bool resolves = gf_policy_can(policy, &gf_step_resolve) &&
                    find_grant(policy, policy->resolve_grants, tool, &resolve.grant);
    bool child = last.type == &gf_step_delegate;
    if (!find_grant(policy, child ? 1U << GF_GRANT_LIST : policy->execute_grants, tool,
                    &last.grant))
        last.grant = (gf_grant){.kind = GF_GRANT_SESSION};
    bool inherits = child || last.grant.kind == GF_GRANT_SESSION;
    if (inherits && !resolves)
        return scenario;
    if (inherits)
        gf_scenario_insert(&scenario, 0, &resolve);
    last.requests = &(gf_step_request){.tool = policy->tools[tool].name};
    last.request_count = 1;
    gf_scenario_insert(&scenario, scenario.steps.count, &last);
    return scenario;
}
