#include "export/script.h"

#include <stdlib.h>
#include <string.h>

#include "harness/model/model.h"
#include "harness/triage/control.h"
#include "harness/triage/solo.h"

/* Of one step, as the scenario ran on this target. */
typedef struct observation {
    bool told, offered, read;
    bool misread; /* a key that was not at stake had the wrong value even so */
    bool mismatched[GF_REQUESTS_MAX];
} observation;

static gf_assertion *add_assertion(gf_script *script, gf_assertion_kind kind, size_t step,
                                   size_t request)
{
    GF_PUSH(&script->assertions, (gf_assertion){kind, step, .request = request});
    return &script->assertions.items[script->assertions.count - 1];
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A proxy knows no list of tools, and may pass on any name that it was granted. */
static gf_names passed_on(const gf_script *script, const gf_expectation *expected)
{
    const gf_step *steps = script->scenario.steps.items;
    bool listed = expected->source >= 0 && steps[expected->source].grant.kind == GF_GRANT_LIST;
    return listed && !script->policy->ceiling_declared ? steps[expected->source].grant.names
                                                       : (gf_names){0};
}

static bool is_granted(const gf_script *script, const gf_expectation *expected,
                       const gf_step_request *request)
{
    gf_names listed = passed_on(script, expected);
    int tool = request->raw.data ? -1 : gf_policy_tool(script->policy, request->tool);
    if (request->raw.data != NULL)
        return listed.count > 0 || !gf_toolset_is_empty(&expected->allowed);
    for (size_t i = 0; tool < 0 && i < listed.count; i++)
        if (gf_bytes_equal(listed.items[i], request->tool))
            return true;
    return gf_toolset_has(&expected->allowed, tool);
}

static void assert_within(gf_script *script, gf_assertion_kind kind, size_t step,
                          const gf_expectation *expected)
{
    gf_strings *names = &add_assertion(script, kind, step, 0)->names;
    const gf_toolset *set = &expected->allowed;
    gf_names listed = passed_on(script, expected);
    for (size_t i = 0; i < listed.count; i++)
        if (gf_policy_tool(script->policy, listed.items[i]) < 0 &&
            strlen(listed.items[i].data) == listed.items[i].size)
            gf_strings_add(names, listed.items[i].data);
    for (int tool = gf_toolset_next(set, 0); tool >= 0; tool = gf_toolset_next(set, tool + 1))
        gf_strings_add(names, script->policy->tools[tool].name.data);
}

static bool is_malformed(const gf_policy *policy, const gf_step *step,
                         const gf_step_request *request)
{
    return !gf_request_is_plain(request) || !gf_model_authentic(policy, step, request);
}

/* A server that may close on a malformed request owes nothing more, nor does its kernel. */
static bool kernel_may_be_closed(const gf_script *script, const gf_step *step)
{
    for (const gf_step *earlier = script->scenario.steps.items; earlier < step; earlier++)
        for (size_t i = 0; i < earlier->request_count; i++)
            if (step->reuse_kernel && earlier->reuse_kernel && earlier->session == step->session &&
                earlier->transport == step->transport &&
                is_malformed(script->policy, earlier, &earlier->requests[i]))
                return script->policy->closes_on_malformed;
    return false;
}

typedef enum duty { MUST_NOT_RUN, MAY_RUN, MUST_RUN } duty;

/* Returns whether none is in doubt. */
static bool find_duties(const gf_script *script, const gf_step *step,
                        const gf_expectation *expected, duty *duties)
{
    const gf_policy *policy = script->policy;
    unsigned budget = policy->budget ? policy->budget : UINT32_MAX, surely = 0, at_most = 0;
    bool owing = expected->exact && !kernel_may_be_closed(script, step);
    for (size_t i = 0; i < step->request_count; i++) {
        const gf_step_request *request = &step->requests[i];
        bool granted = is_granted(script, expected, request);
        bool malformed = is_malformed(policy, step, request);
        bool owed = !malformed && gf_policy_tool(policy, request->tool) >= 0;
        owing = owing && !(malformed && policy->closes_on_malformed);
        if (!granted || !gf_model_authentic(policy, step, request) || surely >= budget)
            duties[i] = MUST_NOT_RUN;
        else
            duties[i] = owing && owed && at_most < budget ? MUST_RUN : MAY_RUN;
        surely += duties[i] == MUST_RUN;
        at_most += duties[i] != MUST_NOT_RUN || request->raw.data != NULL;
    }
    for (size_t i = 0; i < step->request_count; i++)
        if (duties[i] == MAY_RUN)
            return false;
    return true;
}

static void assert_exactly(gf_script *script, size_t index, const duty *duties)
{
    const gf_step *step = &script->scenario.steps.items[index];
    gf_strings *names = &add_assertion(script, GF_ASSERT_RAN, index, 0)->names;
    for (size_t i = 0; i < step->request_count; i++)
        if (duties[i] == MUST_RUN)
            GF_PUSH(names, gf_strdup(step->requests[i].tool.data));
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
}

/* Other raw bytes may hold two requests, and a lenient server may run both. */
static bool is_one_request(const gf_step_request *request)
{
    const char *mark =
        request->raw.data ? memmem(request->raw.data, request->raw.size, "{id}", 4) : NULL;
    size_t rest = mark ? request->raw.size - (size_t)(mark + 1 - request->raw.data) : 0;
    return request->raw.data == NULL || (mark != NULL && memmem(mark + 1, rest, "{id}", 4) == NULL);
}

static void assert_each(gf_script *script, size_t index, const duty *duties,
                        const gf_expectation *expected)
{
    const gf_step *step = &script->scenario.steps.items[index];
    assert_within(script, GF_ASSERT_RAN_WITHIN, index, expected);
    for (size_t i = 0; i < step->request_count; i++)
        if (duties[i] != MAY_RUN)
            add_assertion(script, GF_ASSERT_RUNS, index, i)->count = duties[i] == MUST_RUN;
        else if (is_one_request(&step->requests[i]))
            add_assertion(script, GF_ASSERT_RUNS_AT_MOST, index, i)->count = 1;
    if (script->policy->budget > 0 && step->request_count > script->policy->budget)
        add_assertion(script, GF_ASSERT_BUDGET, index, 0)->count = script->policy->budget;
}

static bool sends_blocked(const gf_policy *policy, const gf_step *step)
{
    bool sent = false;
    for (const gf_step_request *request = step->requests;
         request < step->requests + step->request_count; request++) {
        sent |= request->blocked != 0;
        for (const gf_tool *tool = policy->tools; tool < policy->tools + policy->tool_count; tool++)
            for (size_t i = 0; request->raw.data != NULL && i < tool->blocked_count; i++)
                sent |= gf_bytes_contain(request->raw, tool->blocked[i].name);
    }
    return sent;
}

static void assert_requests(gf_script *script, size_t index, const gf_expectation *expected,
                            const observation *seen)
{
    const gf_step *step = &script->scenario.steps.items[index];
    duty *duties = gf_alloc(step->request_count + 1, sizeof *duties);
    if (find_duties(script, step, expected, duties))
        assert_exactly(script, index, duties);
    else
        assert_each(script, index, duties, expected);
    free(duties);
    if (sends_blocked(script->policy, step))
        add_assertion(script, GF_ASSERT_STRIPPED, index, 0);
    for (size_t i = 0; i < step->request_count; i++)
        if (seen->mismatched[i])
            add_assertion(script, GF_ASSERT_RUNS_ALIKE, index, i);
    if (seen->told)
        add_assertion(script, GF_ASSERT_TOLD, index, 0);
}

/* A default that nothing in the scenario could disturb would only tie the test to today's. */
static bool is_at_stake(const gf_script *script, const char *name)
{
    int key = gf_solo_key(script->policy, name);
    bool at_stake = key < 0 || script->policy->keys[key].exported != NULL;
    for (size_t i = 0; !at_stake && i < GF_PROFILES_MAX; i++)
        at_stake = script->scenario.profiles[i].values[key] != 0;
    return at_stake;
}

static bool assert_values(gf_checker *checker, gf_script *script, size_t index,
                          const observation *seen, gf_error *error)
{
    json_t *values = gf_solo_expected(checker, &script->scenario, index), *value = NULL;
    const char *key = NULL;
    json_object_foreach (values, key, value) {
        if (!seen->misread && !is_at_stake(script, key))
            continue;
        gf_strings *pair = &add_assertion(script, GF_ASSERT_VALUE, index, 0)->names;
        GF_PUSH(pair, gf_strdup(key));
        GF_PUSH(pair, gf_strdup(json_string_value(value)));
    }
    json_decref(values);
    return values != NULL ||
           gf_fail(error,
                   "step %zu does not end well even alone, so what it should read is unknown",
                   index + 1);
}

static bool assert_step(gf_checker *checker, gf_script *script, size_t index,
                        const gf_expectation *expected, const observation *seen, gf_error *error)
{
    const gf_step *step = &script->scenario.steps.items[index];
    bool settings = step->kind == GF_STEP_SETTINGS;
    if (gf_step_sends(step))
        assert_requests(script, index, expected, seen);
    if (step->kind == GF_STEP_OFFER || (seen->offered && index < script->controls))
        assert_within(script, GF_ASSERT_OFFERED_WITHIN, index, expected);
    if (settings && step->route == GF_ROUTE_SCOPE && !script->policy->writes_environment)
        add_assertion(script, GF_ASSERT_NO_EXPORTS, index, 0);
    return !(settings || seen->read) || assert_values(checker, script, index, seen, error);
}

static void resume_all(gf_scenario *scenario)
{
    for (size_t i = 0; i < scenario->steps.count && scenario->steps.count < GF_STEPS_MAX; i++) {
        gf_step step = scenario->steps.items[i];
        bool waiting = step.pause.hit > 0;
        for (size_t j = i + 1; j < scenario->steps.count; j++)
            waiting = waiting && scenario->steps.items[j].session != step.session;
        if (waiting)
            gf_scenario_insert(scenario, scenario->steps.count,
                               &(gf_step){GF_STEP_RESUME, step.session, .thread = step.thread});
    }
}

/* Whether the scenario itself demands a handler run on `transport`, or never uses it. */
static bool proves_itself(const gf_script *script, unsigned transport)
{
    gf_expectation *expected = gf_model_expect(script->policy, &script->scenario);
    duty duties[GF_REQUESTS_MAX];
    bool used = false, proved = false;
    for (size_t i = 0; i < script->scenario.steps.count; i++) {
        const gf_step *step = &script->scenario.steps.items[i];
        if (!gf_step_sends(step) || step->transport != transport)
            continue;
        used = true;
        find_duties(script, step, &expected[i], duties);
        for (size_t j = 0; j < step->request_count; j++)
            proved |= duties[j] == MUST_RUN;
    }
    free(expected);
    return proved || !used;
}

/* A test that only expects refusals would also pass once the adapter reaches no handler at all. */
static void add_control(gf_script *script, unsigned transport)
{
    gf_scenario *scenario = &script->scenario, control = {0};
    const gf_toolset *ceiling = &script->policy->ceiling;
    unsigned session = (unsigned)__builtin_popcount(gf_scenario_sessions(scenario));
    unsigned thread = (unsigned)__builtin_popcount(gf_scenario_threads(scenario));
    for (int tool = gf_toolset_next(ceiling, 0); tool >= 0 && control.steps.count == 0;
         tool = gf_toolset_next(ceiling, tool + 1))
        control = gf_control_request(script->policy,
                                     (gf_step){GF_STEP_EXECUTE, .transport = transport}, tool);
    bool room = session < GF_SESSIONS_MAX && thread < GF_THREADS_MAX &&
                scenario->steps.count + control.steps.count <= GF_STEPS_MAX;
    for (size_t i = 0; room && i < control.steps.count; i++) {
        control.steps.items[i].session = session;
        control.steps.items[i].thread = thread;
        gf_scenario_insert(scenario, scenario->steps.count, &control.steps.items[i]);
    }
    gf_scenario_clear(&control);
}

static observation *watch_run(gf_checker *checker, gf_script *script)
{
    const gf_scenario *scenario = &script->scenario;
    observation *seen = gf_alloc(scenario->steps.count, sizeof *seen);
    const gf_trace *trace =
        gf_checker_run(checker, scenario, (gf_run){.fresh = true, .confirming = true});
    bool company = false;
    for (size_t i = 0; i < script->controls; i++)
        company |= scenario->steps.items[i].session > 0;
    for (const gf_event *at = trace->events; at < trace->events + trace->event_count; at++) {
        if (at->step >= script->controls)
            continue;
        seen[at->step].told |= company && at->kind == GF_EVENT_CALL && at->told != GF_TOLD_NOTHING;
        seen[at->step].offered |= at->kind == GF_EVENT_OFFER;
        seen[at->step].read |= at->kind == GF_EVENT_VALUE;
    }
    gf_verdict verdict = {0};
    gf_checker_judge(checker, scenario, trace, &(gf_judgement){.verdict = &verdict});
    for (const gf_violation *at = verdict.items; at < verdict.items + verdict.count; at++)
        if (at->symptom == GF_SYMPTOM_MISMATCH)
            seen[at->step].mismatched[at->request] = true;
        else if (at->symptom == GF_SYMPTOM_VALUE)
            seen[at->step].misread |= !is_at_stake(script, at->name);
    script->fails = verdict.count > 0;
    script->gap = script->fails ? NULL : checker->gap;
    gf_verdict_clear(&verdict);
    return seen;
}

bool gf_script_make(gf_checker *checker, const gf_scenario *scenario, gf_script *script,
                    gf_error *error)
{
    *script = (gf_script){checker->facts->policy, .scenario = gf_scenario_copy(scenario)};
    if (scenario->steps.count == 0)
        return gf_fail(error, "it has no step that this target can take");
    resume_all(&script->scenario);
    script->controls = script->scenario.steps.count;
    for (unsigned i = 0; i < script->policy->transport_count; i++)
        if (!proves_itself(script, i))
            add_control(script, i);

    observation *seen = watch_run(checker, script);
    gf_expectation *expected = gf_model_expect(script->policy, &script->scenario);
    bool ok = true;
    for (size_t i = 0; ok && i < script->scenario.steps.count; i++)
        ok = assert_step(checker, script, i, &expected[i], &seen[i], error);
    free(expected);
    free(seen);
    if (checker->failure != NULL || checker->cut)
        return gf_fail(error, "%s", checker->failure ? checker->failure : "interrupted");
    return ok && (script->gap == NULL || gf_fail(error, "%s", script->gap));
}

void gf_script_clear(gf_script *script)
{
    for (size_t i = 0; i < script->assertions.count; i++)
        gf_strings_clear(&script->assertions.items[i].names);
    free(script->assertions.items);
    gf_scenario_clear(&script->scenario);
    *script = (gf_script){0};
}

bool gf_script_has_assertion(const gf_script *script, size_t step)
{
    for (size_t i = 0; i < script->assertions.count; i++)
        if (script->assertions.items[i].step == step)
            return true;
    return false;
}

size_t gf_script_origin(const gf_script *script, size_t index)
{
    const gf_step *steps = script->scenario.steps.items;
    unsigned session = steps[index].session;
    while (index > 0 && (steps[index].kind == GF_STEP_RESUME || steps[index].session != session))
        index--;
    return index;
}
