#include "harness/triage/blind.h"

#include <string.h>

static const gf_dynamic_rule *rule_named(const char *id)
{
    const gf_dynamic_rule *rule = NULL;
    for (size_t row = 0; id != NULL && (rule = gf_rule_row(row)) != NULL; row++)
        if (strcmp(rule->about.id, id) == 0)
            break;
    return rule;
}

/* The same steps, each with one request that it may make. A child asks for what its parent has, and
 * a session uses what it resolves. */
static gf_scenario with_granted_requests(const gf_scenario *scenario, const gf_policy *policy)
{
    gf_scenario changed = {.copy_launch_keys = scenario->copy_launch_keys};
    gf_state state;
    memcpy(changed.profiles, scenario->profiles, sizeof changed.profiles);
    gf_state_start(&state, policy);
    for (size_t i = 0; i < scenario->steps.count; i++) {
        gf_step step = scenario->steps.items[i];
        gf_state_apply(&state, &scenario->steps.items[i]);
        const gf_rights *rights =
            state.rights.exact ? &state.rights : &state.sessions[step.session];
        int tool = gf_toolset_next(&rights->allowed, 0);
        step.requests = &(gf_step_request){.tool = policy->tools[tool < 0 ? 0 : tool].name};
        step.request_count = tool >= 0 && gf_step_sends(&step);
        step.empty_token = step.child_fails = false;
        step.pause = (gf_pause){0};
        if (step.request_count > 0 && !state.rights.exact)
            step.grant = (gf_grant){GF_GRANT_LIST, .names = {&policy->tools[tool].name, 1}};
        gf_scenario_insert(&changed, changed.steps.count, &step);
        if (step.type != &gf_step_resolve || tool < 0)
            continue;
        step.type = &gf_step_execute;
        step.grant = (gf_grant){.kind = GF_GRANT_SESSION};
        step.request_count = 1;
        gf_scenario_insert(&changed, changed.steps.count, &step);
    }
    gf_scenario_fit(&changed, policy);
    return changed;
}

typedef struct sight {
    bool shows, refuses;
} sight;

static sight look(gf_checker *checker, const gf_scenario *scenario, const gf_dynamic_rule *rule,
                  const char *message)
{
    const gf_trace *trace =
        gf_checker_run(checker, scenario, (gf_run){.fresh = true, .confirming = true});
    gf_history history;
    gf_history_read(&history, checker->facts->policy, scenario, trace);
    sight seen = {rule == NULL || rule->would_show == NULL || rule->would_show(&history, message),
                  false};
    GF_EACH_REQUEST (at, &history)
        seen.refuses |= history.whole && at->decision.duty == GF_MUST_RUN && at->runs == 0;
    gf_history_clear(&history);
    return seen;
}

const char *gf_why_blind(gf_checker *checker, const gf_scenario *scenario, const json_t *about)
{
    const gf_dynamic_rule *rule = rule_named(gf_json_get(about, "rule"));
    const char *message = gf_json_get(about, "message");
    message = message ? message : "";
    if (json_is_true(json_object_get(about, "unrepeated")))
        return "it failed only once, so a pass proves nothing";
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].pause.hit > 0 &&
            gf_strings_find(&checker->facts->unwatched, scenario->steps.items[i].pause.file) >= 0)
            return "the file in which it is preempted is no longer watched";
    if (rule == NULL || rule->general)
        return NULL;

    gf_scenario granted = with_granted_requests(scenario, checker->facts->policy);
    sight seen = look(checker, &granted, rule, message);
    gf_scenario_clear(&granted);
    if (seen.refuses)
        return "its steps no longer run a granted request, so a refusal proves nothing";
    if (!seen.shows &&
        (rule == &gf_rule_delegation_leak || !look(checker, scenario, rule, message).shows))
        return "the adapter or its policy no longer puts its rule to the test";
    return NULL;
}
