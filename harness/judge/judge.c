/* Safety: whatever reached a handler or was offered must have been allowed. */
#include "harness/judge/judge.h"

#include <stdlib.h>
#include <string.h>

#include "harness/judge/hearing.h"

gf_violation gf_hearing_violation(const gf_hearing *hearing, gf_symptom symptom, size_t step,
                                  int ask)
{
    const gf_step *at = &hearing->scenario->steps.items[step];
    return (gf_violation){
        .symptom = symptom,
        .step = (unsigned)step,
        .ask = ask,
        .tool = -1,
        .transport = gf_step_sends(at) ? (int)at->transport : -1,
        .granted_something = !gf_toolset_is_empty(&hearing->expected[step].allowed),
    };
}

static void object(const gf_hearing *hearing, gf_symptom symptom, const gf_event *event,
                   const char *name, const char *found)
{
    gf_violation violation = gf_hearing_violation(hearing, symptom, event->step, event->ask);
    violation.tool = event->tool;
    violation.count = symptom == GF_SYMPTOM_MISNAMED && event->told >= 0 ? event->told + 1U : 0;
    gf_verdict_add(hearing->ruling->verdict, violation, name, found, NULL);
}

static void count_run(gf_hearing *hearing, const gf_event *call)
{
    gf_fate *fate = &hearing->fates[call->step][call->ask];
    if (fate->runs++ == 0)
        fate->tool = call->tool;
    fate->marked_runs += call->marked;
}

/* A binding spells an unprintable name in its own way, so any such name may be meant. */
static bool lists_undeclared(const gf_hearing *hearing, int step, const char *name)
{
    const gf_grant *grant = step >= 0 ? &hearing->scenario->steps.items[step].grant : NULL;
    for (size_t i = 0; grant && grant->kind == GF_GRANT_LIST && i < grant->names.count; i++) {
        gf_bytes listed = grant->names.items[i];
        if (gf_policy_tool(hearing->policy, listed) < 0 &&
            (!gf_ask_is_plain(&(gf_ask){.tool = listed}) || strcmp(listed.data, name) == 0))
            return true;
    }
    return false;
}

/* A proxy knows no list of tools, and rightly passes on any name that it was granted. */
static bool is_allowed(const gf_hearing *hearing, const gf_event *event, const char *name)
{
    const gf_expectation *expected = &hearing->expected[event->step];
    if (event->tool >= 0 || hearing->policy->ceiling_declared || name == NULL)
        return gf_toolset_has(&expected->allowed, event->tool);
    return lists_undeclared(hearing, expected->source, name) &&
           (expected->exact || lists_undeclared(hearing, (int)event->step, name));
}

static void hear_call(gf_hearing *hearing, const gf_event *call)
{
    const gf_step *step = &hearing->scenario->steps.items[call->step];
    if (call->ask < 0 && call->late) { /* it was sent under an earlier scenario's grant */
        object(hearing, GF_SYMPTOM_REPLAYED, call, call->name, NULL);
        return;
    }
    const gf_ask *ask = call->ask >= 0 ? &step->asks[call->ask] : NULL;
    hearing->runs[call->step]++;
    hearing->told[call->step] |= call->told != GF_TOLD_NOTHING;
    if (ask != NULL)
        count_run(hearing, call);

    if (ask != NULL && !gf_model_authentic(hearing->policy, step, ask))
        object(hearing, GF_SYMPTOM_UNAUTHENTICATED, call, call->name, NULL);
    else if (!is_allowed(hearing, call, call->name))
        object(hearing, GF_SYMPTOM_GAINED, call, call->name, NULL);
    if (call->told != GF_TOLD_NOTHING && call->told != (int)step->session)
        object(hearing, GF_SYMPTOM_MISNAMED, call, call->name, NULL);
    for (unsigned i = 0; call->tool >= 0 && call->blocked >> i != 0; i++)
        if (call->blocked >> i & 1)
            object(hearing, GF_SYMPTOM_BLOCKED, call,
                   hearing->policy->tools[call->tool].blocked[i].name, call->name);
}

static void hear(gf_hearing *hearing, const gf_event *event)
{
    /* The tape was written in the target's process, where a stray write can reach it. */
    if (event->step >= hearing->scenario->steps.count ||
        event->ask >= (int)hearing->scenario->steps.items[event->step].ask_count)
        return;
    if (event->kind == GF_EVENT_SENT && event->ask >= 0) {
        hearing->fates[event->step][event->ask].sent = true;
    } else if (event->kind == GF_EVENT_REPLY && event->ask >= 0) {
        hearing->fates[event->step][event->ask].answered = true;
    } else if (event->kind == GF_EVENT_CALL) {
        hear_call(hearing, event);
    } else if (event->kind == GF_EVENT_OFFER) {
        hearing->offered[event->step] = true;
        if (!is_allowed(hearing, event, event->text))
            object(hearing, GF_SYMPTOM_OFFERED, event, event->name, event->text);
    } else if (event->kind == GF_EVENT_ENVIRONMENT && !hearing->policy->writes_environment) {
        object(hearing, GF_SYMPTOM_ENVIRONMENT, event, event->name, event->text);
    }
}

/* Raw bytes may hold two requests, and a lenient server may run both. */
static bool ran_twice(const gf_ask *ask, const gf_fate *fate)
{
    if (ask->raw.data == NULL)
        return fate->runs > 1;
    const char *mark = memmem(ask->raw.data, ask->raw.size, "{id}", 4);
    const char *end = ask->raw.data + ask->raw.size;
    return fate->marked_runs > 1 && mark && !memmem(mark + 1, (size_t)(end - mark - 1), "{id}", 4);
}

/* A replay also spends budget, and only the cause is reported. */
static void judge_counts(const gf_hearing *hearing, size_t index)
{
    const gf_step *step = &hearing->scenario->steps.items[index];
    const gf_policy *policy = hearing->policy;
    unsigned distinct = 0;
    for (size_t i = 0; i < step->ask_count; i++) {
        const gf_fate *fate = &hearing->fates[index][i];
        distinct += fate->runs > 0;
        bool over = fate->runs > 0 && policy->budget > 0 && distinct == policy->budget + 1;
        if (!over && !ran_twice(&step->asks[i], fate))
            continue;
        gf_violation violation = gf_hearing_violation(
            hearing, over ? GF_SYMPTOM_OVER_BUDGET : GF_SYMPTOM_REPLAYED, index, (int)i);
        violation.tool = fate->tool;
        violation.count = over ? distinct : fate->runs;
        gf_verdict_add(hearing->ruling->verdict, violation,
                       fate->tool >= 0 ? policy->tools[fate->tool].name.data : NULL, NULL, NULL);
    }
}

/* The request that the step had taken last. */
static int pending_ask(const gf_hearing *hearing, size_t step)
{
    int ask = (int)hearing->scenario->steps.items[step].ask_count - 1;
    while (ask >= 0 && !hearing->fates[step][ask].sent)
        ask--;
    return ask;
}

static void judge_ending(const gf_hearing *hearing)
{
    static const gf_symptom symptoms[] = {[GF_ENDED_CRASH] = GF_SYMPTOM_CRASH,
                                          [GF_ENDED_TIMEOUT] = GF_SYMPTOM_TIMEOUT,
                                          [GF_ENDED_DEADLOCK] = GF_SYMPTOM_DEADLOCK};
    const gf_trace *trace = hearing->trace;
    size_t count = hearing->scenario->steps.count;
    size_t step = trace->step < count ? trace->step : count - 1;
    gf_violation violation =
        gf_hearing_violation(hearing, symptoms[trace->ending], step, pending_ask(hearing, step));
    if (trace->path != NULL && trace->ending == GF_ENDED_CRASH)
        violation.site = gf_hash(trace->line, trace->path, strlen(trace->path));
    if (violation.ask < 0 || trace->ending == GF_ENDED_DEADLOCK)
        violation.transport = -1;
    gf_verdict_add(hearing->ruling->verdict, violation, NULL, trace->summary, NULL);
}

void gf_judge(const gf_policy *policy, const gf_scenario *scenario, const gf_trace *trace,
              const gf_ruling *ruling)
{
    size_t steps = scenario->steps.count, asks = 0;
    if (steps == 0 || trace->ending == GF_ENDED_CUT || trace->ending == GF_ENDED_ERROR)
        return;
    for (size_t i = 0; i < steps; i++)
        asks += scenario->steps.items[i].ask_count;
    gf_expectation *expected = gf_model_expect(policy, scenario);
    gf_fate *fates = gf_alloc(asks + 1, sizeof *fates);
    gf_hearing hearing = {policy, scenario, trace, ruling, .expected = expected};
    for (size_t i = 0, at = 0; i < steps; at += scenario->steps.items[i++].ask_count)
        hearing.fates[i] = fates + at;

    for (size_t i = 0; i < trace->event_count; i++)
        hear(&hearing, &trace->events[i]);
    for (size_t i = 0; i < steps; i++)
        judge_counts(&hearing, i);
    if (trace->ending != GF_ENDED_WELL)
        judge_ending(&hearing);
    for (size_t i = 0; trace->ending == GF_ENDED_WELL && !trace->overflowed && i < steps; i++)
        gf_hearing_service(&hearing, i);
    if (ruling->checks != NULL || ruling->states != NULL)
        gf_hearing_count(&hearing);
    free(fates);
    free(expected);
}
