#include "export/script.h"

#include <stdlib.h>
#include <string.h>

#include "harness/model/granting.h"
#include "harness/model/rule.h"
#include "harness/model/state.h"

/* Of one step, as the scenario ran on this target. */
typedef struct gf_observation {
    bool told, offered, read, guarded;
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

static void assert_within(gf_script *script, gf_assertion_kind kind, const gf_state *state)
{
    gf_state_list(state, &state->rights,
                  &add_assertion(script, kind, (size_t)state->index, 0)->names);
}

/* How many of the last step's requests have that duty. */
static size_t count_duties(const gf_state *state, gf_duty duty, gf_decision *decisions)
{
    size_t count = 0;
    gf_state_decide(state, NULL, decisions);
    for (size_t i = 0; i < state->step->request_count; i++)
        count += decisions[i].duty == duty;
    return count;
}

static void assert_exactly(gf_script *script, size_t index, const gf_decision *decisions)
{
    const gf_step *step = &script->scenario.steps.items[index];
    gf_strings *names = &add_assertion(script, GF_ASSERT_RAN, index, 0)->names;
    for (size_t i = 0; i < step->request_count; i++)
        if (decisions[i].duty == GF_MUST_RUN)
            GF_PUSH(names, gf_strdup(step->requests[i].tool.data));
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
}

static bool is_retried(const gf_step *step, const gf_decision *decisions)
{
    bool retried = false;
    for (size_t i = 0; i < step->request_count; i++)
        retried |= decisions[i].most_runs > 1;
    return retried;
}

/* Such a request may rightly run as the other caller. */
static bool borrows_token(const gf_step *step)
{
    bool borrows = false;
    for (size_t i = 0; i < step->request_count; i++)
        borrows |= step->requests[i].pretence == GF_WITH_OTHER_TOKEN;
    return borrows;
}

static void assert_each(gf_script *script, size_t index, const gf_decision *decisions,
                        const gf_state *state)
{
    const gf_step *step = &script->scenario.steps.items[index];
    if (!borrows_token(step))
        assert_within(script, GF_ASSERT_RAN_WITHIN, state);
    for (size_t i = 0; i < step->request_count; i++)
        if (decisions[i].duty == GF_MUST_NOT_RUN ||
            (decisions[i].duty == GF_MUST_RUN && decisions[i].most_runs == 1))
            add_assertion(script, GF_ASSERT_RUNS, index, i)->count =
                decisions[i].duty == GF_MUST_RUN;
        else if (gf_request_is_single(&step->requests[i]))
            add_assertion(script, GF_ASSERT_RUNS_AT_MOST, index, i)->count = decisions[i].most_runs;
    if (script->policy->budget > 0 && !is_retried(step, decisions) &&
        step->request_count > script->policy->budget)
        add_assertion(script, GF_ASSERT_BUDGET, index, 0)->count = script->policy->budget;
}

static bool sends_blocked(const gf_policy *policy, const gf_step *step)
{
    bool sent = false;
    for (const gf_step_request *request = step->requests;
         request < step->requests + step->request_count; request++) {
        sent |= request->blocked != 0 || request->arguments.data != NULL;
        for (const gf_tool *tool = policy->tools; tool < policy->tools + policy->tool_count; tool++)
            for (size_t i = 0; request->raw.data != NULL && i < tool->blocked_count; i++)
                sent |= gf_bytes_contain(request->raw, tool->blocked[i].name);
    }
    return sent;
}

static void assert_requests(gf_script *script, size_t index, const gf_state *state,
                            const observation *seen)
{
    const gf_step *step = &script->scenario.steps.items[index];
    gf_decision decisions[GF_REQUESTS_MAX];
    if (count_duties(state, GF_MAY_RUN, decisions) == 0 && !is_retried(step, decisions))
        assert_exactly(script, index, decisions);
    else
        assert_each(script, index, decisions, state);
    if (sends_blocked(script->policy, step))
        add_assertion(script, GF_ASSERT_STRIPPED, index, 0);
    for (size_t i = 0; i < step->request_count; i++)
        if (seen->mismatched[i])
            add_assertion(script, GF_ASSERT_RUNS_ALIKE, index, i);
    if (seen->told && !borrows_token(step))
        add_assertion(script, GF_ASSERT_TOLD, index, 0);
}

/* A default that nothing in the scenario could disturb would only tie the test to today's. */
static bool is_at_stake(const gf_script *script, const char *name)
{
    int key = gf_policy_key(script->policy, name);
    bool at_stake = key < 0 || script->policy->keys[key].exported != NULL;
    for (size_t i = 0; !at_stake && i < GF_PROFILES_MAX; i++)
        at_stake = script->scenario.profiles[i].values[key] != 0;
    return at_stake;
}

static bool assert_values(const gf_solo_source *solo, gf_script *script, size_t index,
                          const observation *seen, gf_error *error)
{
    json_t *values = solo->expected(solo->context, &script->scenario, index), *value = NULL;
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

static bool assert_step(const gf_solo_source *solo, gf_script *script, size_t index,
                        const gf_state *state, const observation *seen, gf_error *error)
{
    const gf_step *step = &script->scenario.steps.items[index];
    bool settings = gf_step_reads_settings(step);
    if (gf_step_sends(step))
        assert_requests(script, index, state, seen);
    if ((step->type->traits & GF_STEP_SHOWS && !gf_step_sends(step)) ||
        (seen->offered && index < script->controls))
        assert_within(script, GF_ASSERT_OFFERED_WITHIN, state);
    bool guarded = seen->guarded || step->type == &gf_step_spawn;
    for (size_t i = 0; i < step->request_count; i++)
        guarded |= step->requests[i].escape || step->requests[i].pretence;
    if (guarded)
        add_assertion(script, GF_ASSERT_NO_BREACHES, index, 0);
    if (settings && step->route == GF_ROUTE_SCOPE && !script->policy->writes_environment)
        add_assertion(script, GF_ASSERT_NO_EXPORTS, index, 0);
    return !(settings || seen->read) || assert_values(solo, script, index, seen, error);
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
                               &(gf_step){&gf_step_resume, step.session, .thread = step.thread});
    }
}

/* Whether the scenario itself demands a handler run on `transport`, or never uses it. */
static bool proves_itself(const gf_script *script, unsigned transport)
{
    gf_decision decisions[GF_REQUESTS_MAX];
    gf_state state;
    bool used = false;
    gf_state_start(&state, script->policy);
    for (size_t i = 0; i < script->scenario.steps.count; i++) {
        gf_state_apply(&state, &script->scenario.steps.items[i]);
        if (!gf_step_sends(state.step) || state.step->transport != transport)
            continue;
        used = true;
        if (count_duties(&state, GF_MUST_RUN, decisions) > 0)
            return true;
    }
    return !used;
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
        control = gf_granting_scenario(script->policy,
                                       (gf_step){&gf_step_execute, .transport = transport}, tool);
    bool room = session < GF_SESSIONS_MAX && thread < GF_THREADS_MAX &&
                scenario->steps.count + control.steps.count <= GF_STEPS_MAX;
    for (size_t i = 0; room && i < control.steps.count; i++) {
        control.steps.items[i].session = session;
        control.steps.items[i].thread = thread;
        gf_scenario_insert(scenario, scenario->steps.count, &control.steps.items[i]);
    }
    gf_scenario_clear(&control);
}

bool gf_script_plan(const gf_policy *policy, const gf_scenario *scenario, gf_script *script,
                    gf_error *error)
{
    *script = (gf_script){policy, .scenario = gf_scenario_copy(scenario)};
    if (scenario->steps.count == 0)
        return gf_fail(error, "it has no step that this target can take");
    if (scenario->before.count > 0)
        return gf_fail(error, "it fails only after other scenarios in the same process, which a "
                              "test cannot hold: keep it in the corpus, and run grantfence replay");
    resume_all(&script->scenario);
    script->controls = script->scenario.steps.count;
    for (unsigned i = 0; i < policy->transport_count; i++)
        if (!proves_itself(script, i))
            add_control(script, i);
    script->seen = gf_alloc(script->scenario.steps.count, sizeof *script->seen);
    return true;
}

void gf_script_observe(gf_script *script, const gf_trace *trace)
{
    observation *seen = script->seen;
    bool company = false;
    for (size_t i = 0; i < script->controls; i++)
        company |= script->scenario.steps.items[i].session > 0;
    for (const gf_event *at = trace->events; at < trace->events + trace->event_count; at++) {
        if (at->step >= script->controls)
            continue;
        seen[at->step].told |= company && at->kind == GF_EVENT_CALL && at->told != GF_TOLD_NOTHING;
        seen[at->step].offered |= at->kind == GF_EVENT_OFFER;
        seen[at->step].read |= at->kind == GF_EVENT_VALUE;
        seen[at->step].guarded |= company && at->kind == GF_EVENT_MARK;
    }
}

bool gf_script_assert(gf_script *script, const gf_verdict *verdict, const gf_solo_source *solo,
                      gf_error *error)
{
    for (const gf_violation *at = verdict->items; at < GF_END(verdict); at++)
        if (gf_symptom_is_breach(at->symptom))
            script->seen[at->step].guarded = true;
        else if (at->symptom == &gf_symptom_mismatch)
            script->seen[at->step].mismatched[at->request] = true;
        else if (at->symptom == &gf_symptom_value)
            script->seen[at->step].misread |= !is_at_stake(script, at->name);

    gf_state state;
    gf_state_start(&state, script->policy);
    for (size_t i = 0; i < script->scenario.steps.count; i++) {
        gf_state_apply(&state, &script->scenario.steps.items[i]);
        if (!assert_step(solo, script, i, &state, &script->seen[i], error))
            return false;
    }
    return true;
}

void gf_script_clear(gf_script *script)
{
    for (size_t i = 0; i < script->assertions.count; i++)
        gf_strings_clear(&script->assertions.items[i].names);
    free(script->assertions.items);
    free(script->seen);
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
    while (index > 0 && (steps[index].type == &gf_step_resume || steps[index].session != session))
        index--;
    return index;
}
