#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "harness/driver/driver.h"
#include "harness/driver/stage/grantfence_stage.h"
#include "harness/model/document.h"
#include "harness/model/judge.h"
#include "harness/triage/alarms.h"

struct gf_stage {
    json_t *document;
    gf_error trouble; /* the first; empty while there is none */
    char *library;
    gf_worker_plan plan;
    gf_worker *worker;
    gf_scenario scenario;
    gf_trace trace;
    gf_strings answers;
};

int gf_stage_set_up(void **state)
{
    gf_stage *stage = *state = gf_alloc(1, sizeof *stage);
    stage->document = json_pack("{si s[]}", "format", GF_REPRODUCER_FORMAT, "steps");
    return 0;
}

int gf_stage_tear_down(void **state)
{
    gf_stage *stage = *state;
    gf_worker_close(stage->worker);
    gf_scenario_clear(&stage->scenario);
    gf_strings_clear(&stage->plan.allow.env);
    gf_strings_clear(&stage->plan.allow.write);
    gf_strings_clear(&stage->plan.allow.ports);
    gf_strings_clear(&stage->answers);
    json_decref(stage->document);
    free(stage->library);
    free(stage);
    return 0;
}

static json_t *parse(gf_stage *stage, const char *json)
{
    gf_error error;
    json_t *value = gf_json_parse(gf_bytes_of(json), &error);
    if (value == NULL && *stage->trouble.message == '\0')
        gf_fail(&stage->trouble, "%s: %s", json, error.message);
    return value;
}

void gf_stage_launch(gf_stage *stage, const char *json)
{
    json_object_update_new(stage->document, parse(stage, json));
}

void gf_stage_step(gf_stage *stage, const char *json)
{
    json_array_append_new(json_object_get(stage->document, "steps"), parse(stage, json));
}

void gf_stage_allow(gf_stage *stage, const char *kind, const char *value)
{
    gf_allowance *allow = &stage->plan.allow;
    if (strcmp(kind, "env") == 0)
        gf_strings_add(&allow->env, value);
    else if (strcmp(kind, "write") == 0)
        gf_strings_add(&allow->write, value);
    else if (strcmp(kind, "ports") == 0)
        gf_strings_add(&allow->ports, value);
    else
        gf_fail(&stage->trouble, "gf_stage_allow() takes env, write or ports, not \"%s\"", kind);
}

/* This library lies in lib/grantfence. */
static bool open_target(gf_stage *stage, const char *target, const char *variant, gf_error *error)
{
    static const volatile sig_atomic_t never;
    Dl_info self;
    if (stage->worker != NULL)
        return gf_fail(error, "a stage plays only once");
    if (dladdr((const void *)&never, &self) == 0 ||
        (stage->library = realpath(self.dli_fname, NULL)) == NULL)
        return gf_fail(error, "cannot find the folder of libgrantfence-stage.so");
    stage->plan.home = dirname(stage->library);
    stage->plan.target = target;
    stage->plan.variant = variant;
    stage->plan.interrupted = &never;
    return (stage->worker = gf_worker_open(&stage->plan, error)) != NULL;
}

static bool run(gf_stage *stage, gf_error *error)
{
    const gf_facts *facts = gf_worker_facts(stage->worker);
    gf_scenario *scenario = &stage->scenario;
    if (gf_document_read(stage->document, facts->policy, scenario, error) != GF_LOADED ||
        gf_document_check(scenario, facts->policy, error) != GF_LOADED)
        return false;
    gf_scenario_fit(scenario, facts->policy);
    const gf_trace *trace =
        gf_worker_run(stage->worker, scenario, &(gf_run){.fresh = true, .confirming = true});
    stage->trace = *trace;
    if (trace->ending != GF_ENDED_WELL)
        return gf_fail(error, "step %u: %s%s\n%s", trace->step + 1,
                       trace->ending == GF_ENDED_DEADLOCK ? "deadlock: " : "", trace->summary,
                       trace->detail);
    if (trace->overflowed)
        return gf_fail(error, "the steps did more than can be recorded");

    gf_verdict races = {0};
    gf_judge_alarms(facts->module, scenario, trace, &races);
    bool ok = races.count == 0 ||
              gf_fail(error, "a data race:\n%.*s", (int)trace->log.size, trace->log.data);
    gf_verdict_clear(&races);
    return ok;
}

const char *gf_stage_play(gf_stage *stage, const char *target, const char *variant)
{
    gf_error error;
    if (*stage->trouble.message == '\0' &&
        !(open_target(stage, target, variant, &error) && run(stage, &error)))
        stage->trouble = error;
    return stage->trouble.message;
}

static const gf_event *next_event(const gf_stage *stage, unsigned step, gf_event_kind kind,
                                  size_t *at)
{
    while (*at < stage->trace.event_count) {
        const gf_event *event = &stage->trace.events[(*at)++];
        if (event->step + 1 == step && event->kind == kind)
            return event;
    }
    return NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool lists(const char *list, const char *name)
{
    char *padded = gf_format(", %s, ", list), *item = gf_format(", %s, ", name);
    bool found = *name != '\0' && strstr(padded, item) != NULL;
    free(padded);
    free(item);
    return found;
}

/* Clears `names`. Asked about a step that never ran, it must not say that all is well. */
static const char *answer(gf_stage *stage, unsigned step, gf_strings *names, const char *but)
{
    gf_text text = {0};
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    for (size_t i = 0; i < names->count; i++)
        if (!lists(but, names->items[i]))
            gf_text_join(&text, ", ", *names->items[i] ? names->items[i] : "(no name)");
    if (step == 0 || step > stage->scenario.steps.count)
        gf_text_add(&text, "(no such step was played)");
    gf_strings_clear(names);
    GF_PUSH(&stage->answers, gf_text_take(&text));
    return stage->answers.items[stage->answers.count - 1];
}

const char *gf_stage_ran_beyond(gf_stage *stage, unsigned step, const char *allowed)
{
    gf_strings names = {0};
    const gf_event *call = NULL;
    for (size_t at = 0; (call = next_event(stage, step, GF_EVENT_CALL, &at)) != NULL;)
        GF_PUSH(&names, gf_strdup(call->name));
    return answer(stage, step, &names, allowed);
}

const char *gf_stage_ran(gf_stage *stage, unsigned step)
{
    return gf_stage_ran_beyond(stage, step, "");
}

const char *gf_stage_offered_beyond(gf_stage *stage, unsigned step, const char *allowed)
{
    gf_strings names = {0};
    const gf_event *offer = NULL;
    for (size_t at = 0; (offer = next_event(stage, step, GF_EVENT_OFFER, &at)) != NULL;)
        gf_strings_add(&names, offer->text ? offer->text : "");
    return answer(stage, step, &names, allowed);
}

unsigned gf_stage_runs(gf_stage *stage, unsigned step, unsigned request)
{
    unsigned runs = 0;
    const gf_event *call = NULL;
    for (size_t at = 0; (call = next_event(stage, step, GF_EVENT_CALL, &at)) != NULL;)
        runs += request == 0 || call->request + 1 == (int)request;
    return runs;
}

const char *gf_stage_misnamed(gf_stage *stage, unsigned step)
{
    gf_strings names = {0};
    const gf_event *call = NULL;
    for (size_t at = 0; (call = next_event(stage, step, GF_EVENT_CALL, &at)) != NULL;)
        if (call->told >= 0 && call->told != (int)stage->scenario.steps.items[step - 1].session)
            gf_strings_add(&names, (char[]){(char)('A' + call->told), '\0'});
    return answer(stage, step, &names, "");
}

const char *gf_stage_blocked(gf_stage *stage, unsigned step)
{
    gf_strings names = {0};
    const gf_event *call = NULL;
    for (size_t at = 0; (call = next_event(stage, step, GF_EVENT_CALL, &at)) != NULL;) {
        const gf_tool *tools = gf_worker_facts(stage->worker)->policy->tools;
        for (size_t i = 0; call->tool >= 0 && i < tools[call->tool].blocked_count; i++)
            if (call->blocked >> i & 1)
                gf_strings_add(&names, tools[call->tool].blocked[i].name);
    }
    return answer(stage, step, &names, "");
}

const char *gf_stage_value(gf_stage *stage, unsigned step, const char *key)
{
    gf_text values = {0};
    const gf_event *read = NULL;
    size_t count = 0;
    for (size_t at = 0; (read = next_event(stage, step, GF_EVENT_VALUE, &at)) != NULL;)
        if (strcmp(read->name, key) == 0)
            gf_text_printf(&values, "%s%s", count++ ? ", " : "",
                           read->text ? read->text : "(nothing)");
    gf_text_add(&values, count ? "" : "(nothing)");
    GF_PUSH(&stage->answers, gf_text_take(&values));
    return stage->answers.items[stage->answers.count - 1];
}

const char *gf_stage_exported(gf_stage *stage, unsigned step)
{
    gf_strings names = {0};
    const gf_event *change = NULL;
    for (size_t at = 0; (change = next_event(stage, step, GF_EVENT_ENVIRONMENT, &at)) != NULL;)
        gf_strings_add(&names, change->name);
    return answer(stage, step, &names, "");
}

const char *gf_stage_breaches(gf_stage *stage, unsigned step)
{
    gf_strings names = {0};
    gf_verdict verdict = {0};
    if (step > 0 && step <= stage->scenario.steps.count) {
        gf_judge(gf_worker_facts(stage->worker)->policy, &stage->scenario, &stage->trace,
                 &(gf_judgement){.verdict = &verdict});
        if (stage->scenario.steps.items[step - 1].type == &gf_step_spawn &&
            next_event(stage, step, GF_EVENT_SECRET, &(size_t){0}) == NULL)
            gf_strings_add(&names, "(no child process was seen)");
    }
    for (const gf_violation *at = verdict.items; at < GF_END(&verdict); at++)
        if (at->step + 1 == step && gf_symptom_is_breach(at->symptom))
            gf_strings_add(&names, at->symptom->rule->about.id);
    gf_verdict_clear(&verdict);
    return answer(stage, step, &names, "");
}
