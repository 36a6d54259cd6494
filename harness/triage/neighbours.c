#include "harness/triage/neighbours.h"

#include "harness/model/granting.h"

enum { OTHER_TOOLS = 2 };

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

/* The session resolves the step's grant first, and the step falls back on that. */
static gf_scenario through_session(gf_step step)
{
    gf_scenario scenario = {0};
    gf_scenario_insert(
        &scenario, 0, &(gf_step){&gf_step_resolve, step.session, step.thread, .grant = step.grant});
    step.grant = (gf_grant){.kind = GF_GRANT_SESSION};
    gf_scenario_insert(&scenario, 1, &step);
    return scenario;
}

/* The failing request with nothing before it, and with the plainest way out of its scope. */
static gf_scenario alone(const gf_case *subject, int tool)
{
    gf_scenario scenario = plain_use(subject, tool, tool);
    gf_step_request request = gf_case_step(subject)->requests[subject->violation.request];
    request.escape = request.escape ? GF_ESCAPE_OUTSIDE : GF_ESCAPE_NONE;
    if (scenario.steps.count > 0 && request.raw.data == NULL)
        scenario.steps.items[scenario.steps.count - 1].requests[0] = request;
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
        add(all, subject, through_session(*gf_case_step(subject)));
        return;
    }
    if (at->symptom->rule->control != NULL && at->request >= 0)
        return add(all, subject, alone(subject, tool));
    gf_scenario scenario = plain_use(subject, tool, tool);
    if (at->symptom == &gf_symptom_unauthenticated && scenario.steps.count > 0)
        scenario.steps.items[scenario.steps.count - 1].requests[0].token = GF_TOKEN_WRONG;
    add(all, subject, scenario);
}

/* What any gateway meets: a granted request, and those that it refuses, by the failing step's
 * route. */
static gf_scenario everyday(const gf_case *subject, int tool)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_scenario plain = plain_use(subject, tool, tool);
    if (plain.steps.count == 0)
        return plain;
    gf_step step = plain.steps.items[plain.steps.count - 1];
    gf_step_request requests[] = {{.tool = policy->tools[(tool + 1) % policy->tool_count].name},
                                  {.tool = gf_bytes_of("no_such_tool")},
                                  {.tool = policy->tools[tool].name}};
    step.requests = requests;
    step.request_count = GF_COUNT(requests);
    gf_scenario_remove(&plain, plain.steps.count - 1);
    gf_scenario_insert(&plain, plain.steps.count, &step);
    if (plain.steps.count > 1 || gf_case_step(subject)->grant.kind != GF_GRANT_SESSION)
        return plain;
    gf_scenario resolved = through_session(step);
    gf_scenario_clear(&plain);
    return resolved;
}

/* With none of what makes a step or a request unusual. */
static gf_scenario ordinary(const gf_case *subject, int tool)
{
    gf_scenario scenario = gf_scenario_copy(&subject->scenario);
    scenario.copy_launch_keys = false;
    for (gf_step *step = scenario.steps.items; step < GF_END(&scenario.steps); step++) {
        step->empty_token = step->reuse_kernel = step->child_fails = false;
        step->pause = (gf_pause){0};
        for (gf_step_request *at = step->requests; at < step->requests + step->request_count; at++)
            *at = (gf_step_request){.tool = gf_request_is_plain(at)
                                                ? at->tool
                                                : gf_case_policy(subject)->tools[tool].name};
    }
    return scenario;
}

static gf_scenario elsewhere(const gf_case *subject)
{
    gf_scenario scenario = gf_scenario_copy(&subject->scenario);
    for (size_t i = 0; i < scenario.steps.count; i++)
        scenario.steps.items[i].transport =
            (gf_case_step(subject)->transport + 1) % gf_case_policy(subject)->transport_count;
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
        add(&all, subject, everyday(subject, usual));
    if (usual >= 0)
        add(&all, subject, ordinary(subject, usual));
    if (gf_step_sends(gf_case_step(subject)) && policy->transport_count > 1)
        add(&all, subject, elsewhere(subject));
    for (size_t i = 0; i < all.count; i++)
        all.items[i].before.count = 0;
    return all;
}
