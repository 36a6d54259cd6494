#include "harness/triage/neighbours.h"

#include "harness/model/granting.h"

enum { MOST_REMOVED = 4, OTHER_TOOLS = 2 };

/* Takes `scenario`. */
static void add(gf_scenarios *all, const gf_case *subject, gf_scenario scenario)
{
    gf_scenario_fit(&scenario, gf_case_policy(subject));
    bool known = scenario.steps.count == 0 || gf_scenario_equal(&scenario, &subject->scenario);
    for (size_t i = 0; i < all->count; i++)
        known |= gf_scenario_equal(&scenario, &all->items[i]);
    if (known)
        gf_scenario_clear(&scenario);
    else
        GF_PUSH(all, scenario);
}

/* The failing step's kind alone, under a grant of `granted`, with a plain request for `asked`. */
static gf_scenario plain_use(const gf_case *subject, int granted, int asked)
{
    const gf_policy *policy = gf_case_policy(subject);
    const gf_step *step = gf_case_step(subject);
    gf_scenario scenario =
        gf_granting_scenario(policy, (gf_step){step->type, .transport = step->transport}, granted);
    if (scenario.steps.count > 0)
        scenario.steps.items[scenario.steps.count - 1].requests[0].tool = policy->tools[asked].name;
    return scenario;
}

static void add_contrasts(gf_scenarios *all, const gf_case *subject, int tool)
{
    const gf_violation *at = &subject->violation;
    const gf_toolset *ceiling = &gf_case_policy(subject)->ceiling;
    if (at->symptom == &gf_symptom_gained || at->symptom == &gf_symptom_offered) {
        for (int other = gf_toolset_next(ceiling, 0); other >= 0 && all->count < OTHER_TOOLS;
             other = gf_toolset_next(ceiling, other + 1))
            if (other != tool)
                add(all, subject, plain_use(subject, other, tool));
        return;
    }
    gf_scenario scenario = plain_use(subject, tool, tool);
    if (at->symptom == &gf_symptom_unauthenticated && scenario.steps.count > 0)
        scenario.steps.items[scenario.steps.count - 1].requests[0].token = GF_TOKEN_WRONG;
    add(all, subject, scenario);
}

/* With none of what makes a step or a request unusual. */
static gf_scenario ordinary(const gf_case *subject, int tool)
{
    gf_scenario scenario = gf_scenario_copy(&subject->scenario);
    scenario.copy_launch_keys = false;
    for (gf_step *step = scenario.steps.items; step < scenario.steps.items + scenario.steps.count;
         step++) {
        step->empty_token = step->reuse_kernel = step->child_fails = false;
        step->pause = (gf_pause){0};
        for (gf_step_request *at = step->requests; at < step->requests + step->request_count; at++)
            *at = (gf_step_request){.tool = gf_request_is_plain(at)
                                                ? at->tool
                                                : gf_case_policy(subject)->tools[tool].name};
    }
    return scenario;
}

gf_scenarios gf_case_neighbours(const gf_case *subject, size_t *contrasts)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_scenarios all = {0};
    int tool = subject->violation.tool, usual = gf_toolset_has(&policy->ceiling, tool)
                                                    ? tool
                                                    : gf_toolset_next(&policy->ceiling, 0);
    bool of_tools = usual >= 0 && gf_case_step(subject)->type->traits & GF_STEP_SHOWS;
    if (of_tools)
        add_contrasts(&all, subject, tool >= 0 ? tool : usual);
    *contrasts = all.count;
    if (of_tools)
        add(&all, subject, plain_use(subject, usual, usual));
    if (usual >= 0)
        add(&all, subject, ordinary(subject, usual));
    for (size_t i = 0; i < subject->scenario.steps.count && i < MOST_REMOVED; i++) {
        gf_scenario shorter = gf_scenario_copy(&subject->scenario);
        gf_scenario_remove(&shorter, i);
        add(&all, subject, shorter);
    }
    for (size_t i = 0; i < all.count; i++)
        all.items[i].before.count = 0;
    return all;
}
