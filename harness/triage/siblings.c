#include "harness/triage/siblings.h"

/* What repeats a request in one loop may stall another, which only a later request shows. */
static void follow_trouble(gf_scenario *scenario)
{
    gf_step step = scenario->steps.items[scenario->steps.count - 1];
    if (step.request_count != 1 || step.requests[0].inject == GF_INJECT_NOTHING)
        return;
    step.requests = (gf_step_request[]){step.requests[0], {.tool = step.requests[0].tool}};
    step.request_count = 2;
    scenario->steps.count--;
    gf_scenario_insert(scenario, scenario->steps.count, &step);
}

static void add(gf_scenarios *siblings, const gf_case *subject, gf_scenario *scenario)
{
    follow_trouble(scenario);
    gf_scenario_fit(scenario, gf_case_policy(subject));
    GF_PUSH(siblings, *scenario);
}

static void add_transports(gf_scenarios *siblings, const gf_case *subject)
{
    int own = subject->violation.transport;
    for (unsigned i = 0; own >= 0 && i < gf_case_policy(subject)->transport_count; i++) {
        if ((int)i == own)
            continue;
        gf_scenario moved = gf_scenario_copy(&subject->scenario);
        for (size_t j = 0; j < moved.steps.count; j++)
            moved.steps.items[j].transport = i;
        add(siblings, subject, &moved);
    }
}

static void add_injections(gf_scenarios *siblings, const gf_case *subject)
{
    const gf_step *step = gf_case_step(subject);
    for (size_t i = 0; i < step->request_count; i++) {
        gf_injection own = step->requests[i].inject;
        for (gf_injection other = GF_INJECT_HANDLER_FAILS; own && other <= GF_INJECT_REPLY_FAILS;
             other++) {
            gf_scenario changed = gf_scenario_copy(&subject->scenario);
            changed.steps.items[subject->violation.step].requests[i].inject = other;
            add(siblings, subject, &changed);
        }
    }
}

/* The same list, and an empty one, both offered and executed. */
static void add_uses_of_grant(gf_scenarios *siblings, const gf_case *subject)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_violation at = subject->violation;
    if ((at.symptom != &gf_symptom_gained && at.symptom != &gf_symptom_offered) || at.tool < 0 ||
        subject->scenario.steps.count > 1)
        return;
    for (int variant = 0; variant < 4; variant++) {
        gf_step step = {variant % 2 ? &gf_step_offer : &gf_step_execute,
                        .grant = gf_case_step(subject)->grant,
                        .requests = &(gf_step_request){.tool = policy->tools[at.tool].name},
                        .request_count = 1};
        gf_scenario scenario = {0};
        step.grant.names.count = variant < 2 ? step.grant.names.count : 0;
        gf_scenario_insert(&scenario, 0, &step);
        add(siblings, subject, &scenario);
    }
}

gf_scenarios gf_case_siblings(const gf_case *subject)
{
    gf_scenarios siblings = {0};
    add_transports(&siblings, subject);
    add_injections(&siblings, subject);
    add_uses_of_grant(&siblings, subject);
    return siblings;
}

gf_scenarios gf_offer_as_dispatch(const gf_checker *checker, const gf_scenario *scenario,
                                  const gf_violation *violation)
{
    const gf_policy *policy = checker->facts->policy;
    gf_scenarios found = {0};
    gf_step step = scenario->steps.items[violation->step];
    if (step.type != &gf_step_offer || violation->symptom != &gf_symptom_offered ||
        violation->tool < 0)
        return found;
    step.type = &gf_step_execute;
    step.requests = &(gf_step_request){.tool = policy->tools[violation->tool].name};
    step.request_count = 1;
    gf_scenario changed = gf_scenario_copy(scenario);
    changed.steps.count = violation->step;
    gf_scenario_insert(&changed, violation->step, &step);
    gf_scenario_fit(&changed, policy);
    GF_PUSH(&found, changed);
    return found;
}
