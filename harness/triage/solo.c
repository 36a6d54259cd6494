#include "harness/triage/solo.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REMEMBERED = 8192 };

#define NOTHING "(nothing)"

/* A key that one step reads several times gets all its values, in order. */
static json_t *readings_in(const gf_scenario *scenario, const gf_trace *trace)
{
    if (trace->ending != GF_ENDED_WELL || trace->overflowed)
        return NULL;
    json_t *steps = json_array();
    for (size_t i = 0; i < scenario->steps.count; i++)
        json_array_append_new(steps, json_object());
    for (const gf_event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        json_t *step = event->kind == GF_EVENT_VALUE ? json_array_get(steps, event->step) : NULL;
        if (step == NULL)
            continue;
        const char *before = gf_json_get(step, event->name);
        char *all = gf_format("%s%s%s", before ? before : "", before ? ", " : "",
                              event->text ? event->text : NOTHING);
        json_object_set_new_nocheck(step, event->name, json_string_nocheck(all));
        free(all);
    }
    return steps;
}

static void blank_unsteady(gf_checker *checker, json_t *first, const json_t *second)
{
    for (size_t i = 0; i < json_array_size(first); i++) {
        json_t *step = json_array_get(first, i), *again = json_array_get(second, i), *value = NULL;
        const char *key = NULL;
        json_t *both = json_copy(step);
        json_object_update_missing(both, again);
        json_object_foreach (both, key, value) {
            if (json_equal(json_object_get(step, key), json_object_get(again, key)))
                continue;
            json_object_set_new_nocheck(step, key, json_null());
            gf_strings_add(&checker->unsteady, key);
        }
        json_decref(both);
    }
}

static json_t *read_alone(gf_checker *checker, const gf_scenario *scenario)
{
    json_t *steps =
        readings_in(scenario, gf_checker_run(checker, scenario, (gf_run){.fresh = true}));
    if (steps == NULL)
        checker->gap =
            "a step does not end well when it runs alone, so what it should read is unknown";
    return steps;
}

/* {"steps": what a run read, "steady": whether a second has checked it}, or NULL. One run is
 * enough for a value that agrees with it. */
static json_t *glance_at(gf_checker *checker, const gf_scenario *scenario)
{
    if (checker->readings == NULL)
        checker->readings = json_object();
    if (json_object_size(checker->readings) >= MOST_REMEMBERED)
        json_object_clear(checker->readings);
    gf_digest digest = gf_scenario_digest(scenario);
    if (json_object_get(checker->readings, digest.text) == NULL)
        json_object_set_new(checker->readings, digest.text,
                            json_pack("{so}", "steps", read_alone(checker, scenario)));
    return json_object_get(checker->readings, digest.text);
}

const json_t *gf_solo_readings(gf_checker *checker, const gf_scenario *scenario)
{
    json_t *known = glance_at(checker, scenario), *first = json_object_get(known, "steps");
    if (first == NULL || (json_is_true(json_object_get(known, "steady")) && !checker->rereading))
        return first;
    json_t *second = read_alone(checker, scenario);
    if (second == NULL)
        return NULL;
    blank_unsteady(checker, first, second);
    json_object_set_new(known, "steady", json_true());
    json_decref(second);
    return first;
}

/* The profile with no other in the process: not even a launcher's copy of the launch profile. */
static gf_scenario profile_alone(const gf_scenario *scenario, const gf_step *step)
{
    gf_scenario alone = {0};
    gf_step own = {&gf_step_settings, step->session, .profile = step->profile,
                   .route = step->route};
    gf_scenario_insert(&alone, 0, &own);
    alone.profiles[step->profile] = scenario->profiles[step->profile];
    return alone;
}

/* Only a scenario with a settings step is launched, so one must follow the session's own steps. */
static void keep_launch(gf_scenario *alone, const gf_scenario *scenario)
{
    for (size_t i = 0; i < scenario->steps.count; i++) {
        gf_step step = scenario->steps.items[i];
        step.pause = (gf_pause){0};
        if (gf_step_reads_settings(&step) && !gf_scenario_reads_settings(alone))
            gf_scenario_insert(alone, alone->steps.count, &step);
    }
}

/* Time passes for every session that is open. */
static void join_session(gf_step *wait, const gf_scenario *scenario, size_t at, unsigned session)
{
    while (at > 0 && scenario->steps.items[at].session != session)
        at--;
    const gf_step *former = &scenario->steps.items[at];
    if (former->session == session && former->type != &gf_step_close) {
        wait->session = session;
        wait->thread = former->thread;
    }
}

gf_scenario gf_session_alone(const gf_scenario *scenario, size_t *index)
{
    gf_scenario alone = gf_scenario_copy(scenario);
    unsigned session = scenario->steps.items[*index].session;
    alone.before.count = 0;
    for (size_t i = alone.steps.count; i-- > 0;) {
        gf_step *step = &alone.steps.items[i];
        step->pause = (gf_pause){0};
        if (step->type == &gf_step_wait)
            join_session(step, scenario, i, session);
        if (step->session == session && step->type != &gf_step_resume)
            continue;
        gf_scenario_remove(&alone, i);
        *index -= i < *index;
    }
    keep_launch(&alone, scenario);
    return alone;
}

/* Adds the policy's keys, or else all the others. Clears `alone`. */
static bool add_steady(gf_checker *checker, gf_scenario alone, size_t index, bool settings,
                       json_t *values)
{
    json_t *read = json_array_get(gf_solo_readings(checker, &alone), index), *value = NULL;
    const char *key = NULL;
    json_object_foreach (read, key, value)
        if (json_is_string(value) && (gf_policy_key(checker->facts->policy, key) >= 0) == settings)
            json_object_set_nocheck(values, key, value);
    gf_scenario_clear(&alone);
    return read != NULL;
}

json_t *gf_solo_expected(gf_checker *checker, const gf_scenario *scenario, size_t index)
{
    const gf_step *step = &scenario->steps.items[index];
    json_t *values = json_object();
    gf_scenario alone = gf_session_alone(scenario, &index);
    bool known = add_steady(checker, alone, index, false, values);
    if (gf_step_reads_settings(step))
        known = add_steady(checker, profile_alone(scenario, step), 0, true, values);
    if (!known)
        json_decref(values);
    return known ? values : NULL;
}

typedef struct comparison {
    const gf_policy *policy;
    const gf_strings *unsteady;
    json_t *read;  /* among others */
    bool settings; /* compare the policy's keys, or else all the others */
} comparison;

/* Adds what differs to `verdict`. False if there is no solo run to compare with. */
static bool compare(const comparison *what, const json_t *alone, size_t step, gf_verdict *verdict)
{
    if (alone == NULL)
        return false;
    json_t *keys = json_copy(what->read), *unused = NULL;
    const char *key = NULL;
    json_object_update_missing(keys, (json_t *)alone);
    json_object_foreach (keys, key, unused) {
        const char *found = gf_json_get(what->read, key), *expected = gf_json_get(alone, key);
        found = found ? found : NOTHING;
        expected = expected ? expected : NOTHING;
        if ((gf_policy_key(what->policy, key) >= 0) != what->settings ||
            gf_strings_find(what->unsteady, key) >= 0 || strcmp(found, expected) == 0)
            continue;
        gf_violation violation = {&gf_symptom_value, (unsigned)step, .request = -1, .tool = -1,
                                  .transport = -1};
        gf_verdict_add(verdict, violation, key, found, expected);
    }
    json_decref(keys);
    return true;
}

/* Most steps agree with a renumbered solo run, which far more of them share. A value that names
 * its session or profile needs the exact one. */
static bool judge_profile(gf_checker *checker, const gf_scenario *scenario, size_t index,
                          json_t *read, gf_verdict *verdict)
{
    comparison what = {checker->facts->policy, &checker->unsteady, read, .settings = true};
    gf_scenario exact = profile_alone(scenario, &scenario->steps.items[index]);
    gf_scenario shared = gf_scenario_copy(&exact);
    gf_scenario_fit(&shared, what.policy);
    gf_verdict doubts = {0};
    const json_t *glance = json_object_get(glance_at(checker, &shared), "steps");
    bool compared = compare(&what, json_array_get(glance, 0), index, &doubts);
    if (doubts.count > 0 && gf_solo_readings(checker, &shared) != NULL)
        compare(&what, json_array_get(gf_solo_readings(checker, &exact), 0), index, verdict);
    gf_verdict_clear(&doubts);
    gf_scenario_clear(&shared);
    gf_scenario_clear(&exact);
    return compared;
}

static bool judge_session(gf_checker *checker, const gf_scenario *scenario, size_t index,
                          json_t *read, gf_verdict *verdict)
{
    comparison what = {checker->facts->policy, &checker->unsteady, read, .settings = false};
    bool any = false;
    for (void *at = json_object_iter(read); at != NULL; at = json_object_iter_next(read, at))
        any |= gf_policy_key(what.policy, json_object_iter_key(at)) < 0;
    if (!any || __builtin_popcount(gf_scenario_sessions(scenario)) < 2)
        return false;
    size_t own = index;
    gf_scenario alone = gf_session_alone(scenario, &own);
    bool compared =
        compare(&what, json_array_get(gf_solo_readings(checker, &alone), own), index, verdict);
    gf_scenario_clear(&alone);
    return compared;
}

static bool meets_other_profile(const gf_scenario *scenario, const gf_step *step)
{
    for (const gf_step *other = scenario->steps.items; other < step; other++)
        if (gf_step_reads_settings(other) &&
            memcmp(&scenario->profiles[other->profile], &scenario->profiles[step->profile],
                   sizeof(gf_section)) != 0)
            return true;
    return false;
}

static bool reads_anything(const gf_scenario *scenario, const gf_trace *trace)
{
    for (size_t i = 0; i < trace->event_count; i++)
        if (trace->events[i].kind == GF_EVENT_VALUE)
            return true;
    return gf_scenario_reads_settings(scenario);
}

void gf_judge_solo(gf_checker *checker, const gf_scenario *scenario, const gf_trace *trace,
                   const gf_judgement *judgement)
{
    json_t *readings = reads_anything(scenario, trace) ? readings_in(scenario, trace) : NULL;

    for (size_t i = 0; i < json_array_size(readings); i++) {
        const gf_step *step = &scenario->steps.items[i];
        json_t *read = json_array_get(readings, i);
        if (gf_step_reads_settings(step) &&
            judge_profile(checker, scenario, i, read, judgement->verdict))
            gf_checks_add(judgement->checks, &gf_rule_profile_bleed,
                          meets_other_profile(scenario, step));
        gf_checks_add(judgement->checks, &gf_rule_session_bleed,
                      judge_session(checker, scenario, i, read, judgement->verdict));
    }
    json_decref(readings);
}
