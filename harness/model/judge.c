/* Safety: whatever reached a handler or was offered must have been allowed. */
#include "harness/model/judge.h"

#include <stdlib.h>
#include <string.h>

#include "harness/model/hearing.h"

gf_violation gf_hearing_violation(const gf_hearing *hearing, gf_symptom symptom, size_t step,
                                  int request)
{
    const gf_step *at = &hearing->scenario->steps.items[step];
    return (gf_violation){
        .symptom = symptom,
        .step = (unsigned)step,
        .request = request,
        .tool = -1,
        .transport = gf_step_sends(at) ? (int)at->transport : -1,
        .granted_something = !gf_toolset_is_empty(&hearing->expected[step].allowed),
    };
}

static void object(const gf_hearing *hearing, gf_symptom symptom, const gf_event *event,
                   const char *name, const char *found)
{
    gf_violation violation = gf_hearing_violation(hearing, symptom, event->step, event->request);
    violation.tool = event->tool;
    violation.count = symptom == GF_SYMPTOM_MISNAMED && event->told >= 0 ? event->told + 1U : 0;
    gf_verdict_add(hearing->judgement->verdict, violation, name, found, NULL);
}

static void count_run(gf_hearing *hearing, const gf_event *call)
{
    gf_fate *fate = &hearing->fates[call->step][call->request];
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
            (!gf_request_is_plain(&(gf_step_request){.tool = listed}) ||
             strcmp(listed.data, name) == 0))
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
    if (call->request < 0 && call->late) { /* it was sent under an earlier scenario's grant */
        object(hearing, GF_SYMPTOM_REPLAYED, call, call->name, NULL);
        return;
    }
    const gf_step_request *request = call->request >= 0 ? &step->requests[call->request] : NULL;
    hearing->runs[call->step]++;
    hearing->told[call->step] |= call->told != GF_TOLD_NOTHING;
    if (request != NULL)
        count_run(hearing, call);

    if (request != NULL && !gf_model_authentic(hearing->policy, step, request))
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
    /* The event buffer was written in the target's process, where a stray write can reach it. */
    if (event->step >= hearing->scenario->steps.count ||
        event->request >= (int)hearing->scenario->steps.items[event->step].request_count)
        return;
    if (event->kind == GF_EVENT_SENT && event->request >= 0) {
        hearing->fates[event->step][event->request].sent = true;
    } else if (event->kind == GF_EVENT_REPLY && event->request >= 0) {
        hearing->fates[event->step][event->request].answered = true;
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
static bool ran_twice(const gf_step_request *request, const gf_fate *fate)
{
    if (request->raw.data == NULL)
        return fate->runs > 1;
    const char *mark = memmem(request->raw.data, request->raw.size, "{id}", 4);
    const char *end = request->raw.data + request->raw.size;
    return fate->marked_runs > 1 && mark && !memmem(mark + 1, (size_t)(end - mark - 1), "{id}", 4);
}

/* A replay also spends budget, and only the cause is reported. */
static void judge_counts(const gf_hearing *hearing, size_t index)
{
    const gf_step *step = &hearing->scenario->steps.items[index];
    const gf_policy *policy = hearing->policy;
    unsigned distinct = 0;
    for (size_t i = 0; i < step->request_count; i++) {
        const gf_fate *fate = &hearing->fates[index][i];
        distinct += fate->runs > 0;
        bool over = fate->runs > 0 && policy->budget > 0 && distinct == policy->budget + 1;
        if (!over && !ran_twice(&step->requests[i], fate))
            continue;
        gf_violation violation = gf_hearing_violation(
            hearing, over ? GF_SYMPTOM_OVER_BUDGET : GF_SYMPTOM_REPLAYED, index, (int)i);
        violation.tool = fate->tool;
        violation.count = over ? distinct : fate->runs;
        gf_verdict_add(hearing->judgement->verdict, violation,
                       fate->tool >= 0 ? policy->tools[fate->tool].name.data : NULL, NULL, NULL);
    }
}

/* The request that the step had taken last. */
static int pending_request(const gf_hearing *hearing, size_t step)
{
    int request = (int)hearing->scenario->steps.items[step].request_count - 1;
    while (request >= 0 && !hearing->fates[step][request].sent)
        request--;
    return request;
}

static void judge_ending(const gf_hearing *hearing)
{
    static const gf_symptom symptoms[] = {[GF_ENDED_CRASH] = GF_SYMPTOM_CRASH,
                                          [GF_ENDED_TIMEOUT] = GF_SYMPTOM_TIMEOUT,
                                          [GF_ENDED_DEADLOCK] = GF_SYMPTOM_DEADLOCK};
    const gf_trace *trace = hearing->trace;
    size_t count = hearing->scenario->steps.count;
    size_t step = trace->step < count ? trace->step : count - 1;
    gf_violation violation = gf_hearing_violation(hearing, symptoms[trace->ending], step,
                                                  pending_request(hearing, step));
    if (trace->path != NULL && trace->ending == GF_ENDED_CRASH)
        violation.site = gf_hash(trace->line, trace->path, strlen(trace->path));
    if (violation.request < 0 || trace->ending == GF_ENDED_DEADLOCK)
        violation.transport = -1;
    gf_verdict_add(hearing->judgement->verdict, violation, NULL, trace->summary, NULL);
}

void gf_judge(const gf_policy *policy, const gf_scenario *scenario, const gf_trace *trace,
              const gf_judgement *judgement)
{
    size_t steps = scenario->steps.count, requests = 0;
    if (steps == 0 || trace->ending == GF_ENDED_CUT || trace->ending == GF_ENDED_ERROR)
        return;
    for (size_t i = 0; i < steps; i++)
        requests += scenario->steps.items[i].request_count;
    gf_expectation *expected = gf_model_expect(policy, scenario);
    gf_fate *fates = gf_alloc(requests + 1, sizeof *fates);
    gf_hearing hearing = {policy, scenario, trace, judgement, .expected = expected};
    for (size_t i = 0, at = 0; i < steps; at += scenario->steps.items[i++].request_count)
        hearing.fates[i] = fates + at;

    for (size_t i = 0; i < trace->event_count; i++)
        hear(&hearing, &trace->events[i]);
    for (size_t i = 0; i < steps; i++)
        judge_counts(&hearing, i);
    if (trace->ending != GF_ENDED_WELL)
        judge_ending(&hearing);
    for (size_t i = 0; trace->ending == GF_ENDED_WELL && !trace->overflowed && i < steps; i++)
        gf_hearing_service(&hearing, i);
    if (judgement->checks != NULL || judgement->states != NULL)
        gf_hearing_count(&hearing);
    free(fates);
    free(expected);
}
