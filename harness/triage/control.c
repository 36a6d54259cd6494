#include "harness/triage/control.h"

#include <stdlib.h>
#include <string.h>

#include "harness/model/granting.h"
#include "harness/triage/solo.h"
#include "tsan/alarms/alarms.h"

/* One tool that is always refused is a finding, not a broken adapter. */
enum { TOOLS_TRIED = 3, OUTPUT_SHOWN = 2000 };

static bool saw(const gf_trace *trace, gf_event_kind kind)
{
    for (size_t i = 0; i < trace->event_count; i++)
        if (trace->events[i].kind == kind)
            return true;
    return false;
}

static const char *what_went_wrong(const gf_trace *trace)
{
    if (!saw(trace, GF_EVENT_SENT))
        return "the step never took the request. It must pass the execution to a client, or send "
               "each of its requests";
    if (!saw(trace, GF_EVENT_REPLY))
        return "the request was sent, but not answered. See that the server runs, and that the "
               "client has its address and its token";
    return "the request was answered, but no handler recorded a call. See that the recorder "
           "stands in for the handlers, that the grant and the token reach the gateway, and that "
           "the tool's schema accepts its `arguments` in the policy";
}

static void add_stack(const gf_facts *facts, const gf_trace *trace, gf_text *text)
{
    gf_alarms alarms = {0};
    if (facts->module != NULL)
        gf_alarms_parse(trace->log, &alarms);
    if (alarms.count > 0) {
        gf_finding *finding = gf_finding_new("", GF_LEVEL_ERROR);
        gf_alarm_describe(&alarms.items[alarms.count - 1], facts->module, facts->root, finding);
        gf_text_join(text, "\n", finding->detail ? finding->detail : "");
        gf_finding_free(finding);
    }
    gf_alarms_clear(&alarms);
}

static bool explain_ending(const gf_facts *facts, const gf_trace *trace, const char *otherwise,
                           gf_error *error)
{
    gf_text text = {0};
    bool ended_well = trace->ending == GF_ENDED_WELL;
    size_t skipped = trace->log.size > OUTPUT_SHOWN ? trace->log.size - OUTPUT_SHOWN : 0;
    gf_text_add(&text, ended_well ? otherwise : trace->summary);
    if (trace->ending == GF_ENDED_TIMEOUT)
        gf_text_add(&text, "; if the target is only slow, raise --step-timeout");
    if (trace->hint != NULL)
        gf_text_join(&text, "\n", trace->hint);
    size_t plain = text.size;
    add_stack(facts, trace, &text);
    if (text.size == plain && *trace->detail != '\0')
        gf_text_join(&text, "\n", trace->detail);
    if (trace->log.size > 0 && strstr(text.data, trace->log.data + skipped) == NULL)
        gf_text_printf(&text, "\nThe target printed:\n%.*s", (int)(trace->log.size - skipped),
                       trace->log.data + skipped);
    gf_fail(error, "%s", text.data);
    gf_text_clear(&text);
    return false;
}

static bool reaches_handler(gf_checker *checker, gf_step step, gf_run run, gf_error *error)
{
    const gf_policy *policy = checker->facts->policy;
    unsigned tried = 0;
    gf_fail(error, "none of the policy's kinds of grant can allow a tool of its ceiling");
    for (int tool = gf_toolset_next(&policy->ceiling, 0); tool >= 0 && tried < TOOLS_TRIED;
         tool = gf_toolset_next(&policy->ceiling, tool + 1)) {
        gf_scenario scenario = gf_granting_scenario(policy, step, tool);
        size_t steps = scenario.steps.count;
        const gf_trace *trace = steps > 0 ? gf_checker_run(checker, &scenario, run) : NULL;
        gf_scenario_clear(&scenario);
        if (trace == NULL)
            continue;
        for (size_t i = 0; trace->ending == GF_ENDED_WELL && i < trace->event_count; i++)
            if (trace->events[i].kind == GF_EVENT_CALL && trace->events[i].tool == tool)
                return true;
        checker->waited |= trace->ending == GF_ENDED_TIMEOUT ||
                           (trace->ending == GF_ENDED_WELL && saw(trace, GF_EVENT_SENT) &&
                            !saw(trace, GF_EVENT_REPLY));
        if (tried++ > 0)
            continue;
        explain_ending(checker->facts, trace,
                       saw(trace, GF_EVENT_CALL) ? "the handler recorded another tool's name"
                                                 : what_went_wrong(trace),
                       error);
        gf_fail_within(
            error, "look at the adapter's %s`%s`, given \"%s\"", steps > 1 ? "`resolve` and " : "",
            step.type == &gf_step_delegate ? "delegate" : "execute", policy->tools[tool].name.data);
    }
    return false;
}

/* With short cuts and without: a finding that could never be confirmed would be a pass. */
static bool check_transport(gf_checker *checker, unsigned transport, gf_error *error)
{
    gf_step step = {&gf_step_execute, .transport = transport};
    for (int confirming = 0; confirming < 2; confirming++)
        if (!reaches_handler(checker, step, (gf_run){.fresh = true, .confirming = confirming},
                             error))
            return gf_fail_within(
                error,
                "the positive control failed on the transport \"%s\"%s: a granted request must "
                "reach its handler",
                checker->facts->policy->transports[transport].name,
                confirming ? " with `confirming` set" : "");
    return true;
}

static gf_scenario reading_of(const gf_policy *policy, uint8_t value)
{
    gf_scenario scenario = {0};
    gf_route route = (gf_route)__builtin_ctz(policy->routes);
    gf_step step = {&gf_step_settings, .profile = route != GF_ROUTE_UNSCOPED, .route = route};
    gf_scenario_insert(&scenario, 0, &step);
    memset(scenario.profiles[step.profile].values, value, policy->key_count);
    return scenario;
}

static bool check_settings(gf_checker *checker, gf_strings *warnings, gf_error *error)
{
    const gf_policy *policy = checker->facts->policy;
    gf_scenario one = reading_of(policy, 1), other = reading_of(policy, 2);
    const json_t *first = json_array_get(gf_solo_readings(checker, &one), 0);
    const json_t *second = json_array_get(gf_solo_readings(checker, &other), 0);
    gf_text same = {0};
    bool differ = false;
    for (size_t i = 0; i < policy->key_count; i++) {
        const char *key = policy->keys[i].name;
        const char *left = gf_json_get(first, key), *right = gf_json_get(second, key);
        if (left != NULL && right != NULL && strcmp(left, right) != 0)
            differ = true;
        else
            gf_text_join(&same, ", ", key);
    }
    if (!differ) {
        explain_ending(checker->facts,
                       gf_checker_run(checker, first ? &other : &one, (gf_run){.fresh = true}),
                       "no key had a steady value of its own. `write_profile` must write each "
                       "key where the gateway finds it, and `settings` must enter the profile and "
                       "record each key under the policy's name",
                       error);
        gf_fail_within(error, "the positive control failed for settings: two different profiles "
                              "must read different values");
    } else if (same.size > 0) {
        GF_PUSH(warnings, gf_format("these settings are unchecked, since two profiles with "
                                    "different values read the same: %s",
                                    same.data));
    }
    gf_text_clear(&same);
    gf_scenario_clear(&one);
    gf_scenario_clear(&other);
    return differ;
}

/* A child may rightly get less than its parent, even nothing. */
static void check_delegation(gf_checker *checker, gf_strings *warnings)
{
    gf_error error;
    gf_step step = {.type = &gf_step_delegate};
    if (!reaches_handler(checker, step, (gf_run){.fresh = true}, &error) &&
        gf_checker_is_open(checker))
        GF_PUSH(warnings, gf_format("no request of a child reached a handler, so only what "
                                    "delegation does to the parent is checked: %s",
                                    error.message));
}

bool gf_controls_pass(gf_checker *checker, gf_strings *warnings, gf_error *error)
{
    const gf_policy *policy = checker->facts->policy;
    bool ok = true;
    if (policy->has_callers) /* their driver has made one for each tool */
        return true;
    for (unsigned i = 0; ok && i < policy->transport_count; i++)
        ok = check_transport(checker, i, error);
    ok = ok && (policy->key_count == 0 || check_settings(checker, warnings, error));
    if (ok && gf_policy_can(policy, &gf_step_delegate))
        check_delegation(checker, warnings);
    if (checker->failure != NULL)
        return gf_fail(error, "%s", checker->failure);
    if (checker->cut)
        return gf_fail(error, "the time ran out before the positive controls had passed");
    return ok;
}
