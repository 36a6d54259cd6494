#include "harness/triage/shrink.h"

#include <string.h>

enum { MOST_ROUNDS = 8 };

typedef enum reach { ONLY_STEP, ONLY_SESSION, ALL_BEFORE } reach;

static void keep_one_request(gf_step *step, size_t request)
{
    step->requests[0] = step->requests[request];
    step->request_count = 1;
}

/* Up to the failing step. With `bare`, only the failing request is sent. */
static bool try_cut(gf_case *subject, reach kept, bool bare)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    size_t failing = subject->violation.step;
    unsigned session = gf_case_step(subject)->session;
    for (size_t i = candidate.steps.count; i-- > 0;) {
        gf_step *step = &candidate.steps.items[i];
        bool own = kept == ONLY_SESSION && step->session == session;
        if (i > failing || (i < failing && kept != ALL_BEFORE && !own))
            gf_scenario_remove(&candidate, i);
        else if (bare && i == failing && subject->violation.request >= 0)
            keep_one_request(step, (size_t)subject->violation.request);
        else if (bare)
            step->request_count = 0;
    }
    return gf_case_try(subject, &candidate);
}

bool gf_shrink_guess(gf_case *subject)
{
    const gf_symptom *symptom = subject->violation.symptom;
    bool one_request = !(symptom->traits & GF_MANY_REQUESTS);
    if (symptom == &gf_symptom_race || symptom == &gf_symptom_deadlock)
        return false;
    for (reach kept = ONLY_STEP; kept <= ALL_BEFORE; kept++)
        if (try_cut(subject, kept, one_request))
            return true;
    return false;
}

static void settle(gf_case *subject)
{
    for (int round = 0; round < MOST_ROUNDS && gf_checker_is_open(subject->checker); round++) {
        unsigned before = subject->changes;
        gf_simplify_repeats(subject);
        gf_shrink_steps(subject);
        gf_shrink_requests(subject);
        gf_simplify_waits(subject);
        gf_simplify_steps(subject);
        gf_simplify_grants(subject);
        gf_simplify_requests(subject);
        gf_simplify_profiles(subject);
        if (subject->changes == before)
            return;
    }
}

/* Has the failing step send one request for `tool`, and looks for a gain. */
static bool try_gain(gf_case *subject, unsigned transport, int tool)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_step step = *gf_case_step(subject);
    step.type = gf_step_sends(&step) ? step.type : &gf_step_execute;
    step.transport = transport;
    step.requests = &(gf_step_request){.tool = gf_case_policy(subject)->tools[tool].name};
    step.request_count = 1;
    step.empty_token = false;
    gf_scenario_remove(&candidate, subject->violation.step);
    gf_scenario_insert(&candidate, subject->violation.step, &step);
    gf_violation goal = subject->violation;
    goal.symptom = &gf_symptom_gained;
    goal.transport = (int)transport;
    return gf_case_try_for(subject, &candidate, goal);
}

/* An offer is a fault of its own where it misreads an explicit grant. One that was handed the wrong
 * names, or a refusal that lists what would really run, is the same fault as that dispatch. */
static void prefer_dispatch(gf_case *subject)
{
    gf_violation offer = subject->violation;
    if (offer.symptom != &gf_symptom_offered || offer.tool < 0)
        return;
    bool handed = gf_case_step(subject)->grant.kind == GF_GRANT_SESSION &&
                  gf_case_policy(subject)->execute_grants >> GF_GRANT_LIST & 1;
    if (offer.transport >= 0) {
        try_gain(subject, (unsigned)offer.transport, offer.tool);
    } else if (handed || gf_failure_rule(GF_FAILURE(subject)) != &gf_rule_advertised_ungranted) {
        for (unsigned i = 0; i < gf_case_policy(subject)->transport_count; i++)
            if (try_gain(subject, i, offer.tool))
                return;
    }
}

/* A bleed that loses a tool usually gains another, which is the graver way to show it. */
static void prefer_gain(gf_case *subject)
{
    const gf_dynamic_rule *rule = gf_failure_rule(GF_FAILURE(subject));
    if (subject->violation.symptom != &gf_symptom_refused ||
        (rule != &gf_rule_session_bleed && rule != &gf_rule_stale_grant))
        return;
    gf_toolset own = gf_case_rights(subject, subject->violation.step).allowed;
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        gf_toolset others = gf_case_rights(subject, i).allowed;
        gf_toolset_drop(&others, &own);
        int tool = gf_toolset_next(&others, 0);
        if (tool >= 0 && try_gain(subject, (unsigned)subject->violation.transport, tool))
            return;
    }
}

/* A filter that is missing lets every blocked argument through, and is still one fault. */
static void prefer_first_blocked(gf_case *subject)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_violation at = subject->violation;
    if (at.symptom != &gf_symptom_blocked || at.request < 0)
        return;
    int source = gf_case_rights(subject, at.step).source;
    for (int tool = 0; source >= 0 && tool <= at.tool; tool++) {
        for (size_t i = 0; i < policy->tools[tool].blocked_count; i++) {
            if (tool == at.tool && strcmp(policy->tools[tool].blocked[i].name, at.name) == 0)
                return;
            gf_scenario candidate = gf_scenario_copy(&subject->scenario);
            candidate.steps.items[source].grant =
                (gf_grant){GF_GRANT_LIST, .names = {&policy->tools[tool].name, 1}};
            candidate.steps.items[at.step].requests[at.request] =
                (gf_step_request){policy->tools[tool].name, .blocked = 1U << i};
            if (gf_case_try(subject, &candidate))
                return;
        }
    }
}

void gf_shrink(gf_case *subject)
{
    static void (*const moves[])(gf_case *) = {prefer_dispatch, gf_promote_grant, prefer_gain,
                                               prefer_first_blocked, gf_promote_profiles};
    gf_loosen_history(subject);
    settle(subject);
    for (size_t i = 0; i < GF_COUNT(moves); i++) {
        unsigned before = subject->changes;
        moves[i](subject);
        if (subject->changes != before)
            settle(subject);
    }
    gf_shrink_keys(subject);
}
