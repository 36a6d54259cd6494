#include "harness/model/history.h"

#include <string.h>

static bool is_sound(const gf_history *history, const gf_event *event)
{
    return event->step < history->scenario->steps.count &&
           event->request < (int)history->scenario->steps.items[event->step].request_count;
}

const gf_event *gf_history_event(const gf_history *history, gf_event_kind kind,
                                 const gf_event *start)
{
    const gf_trace *trace = history->trace;
    for (size_t i = start ? (size_t)(start - trace->events) : 0;
         trace->events != NULL && i < trace->event_count; i++)
        if (trace->events[i].kind == kind && is_sound(history, &trace->events[i]))
            return &trace->events[i];
    return NULL;
}

bool gf_history_names(const gf_history *history, gf_event_kind kind, const char *text)
{
    GF_EACH_EVENT (event, history, kind)
        if (*text == '\0' || (event->name != NULL && strstr(text, event->name) != NULL))
            return true;
    return false;
}

const gf_request_record *gf_history_request(const gf_history *history, const gf_event *event)
{
    return event->request >= 0 ? &history->steps[event->step].requests[event->request] : NULL;
}

bool gf_call_is_stray(const gf_event *call)
{
    return call->request < 0 && call->late;
}

static void read_event(gf_history *history, const gf_event *event)
{
    gf_step_record *step = &history->steps[event->step];
    step->offered |= event->kind == GF_EVENT_OFFER || event->kind == GF_EVENT_SOURCE;
    step->told |=
        event->kind == GF_EVENT_CALL && !gf_call_is_stray(event) && event->told != GF_TOLD_NOTHING;
    if (event->request < 0)
        return;
    gf_request_record *request = &step->requests[event->request];
    request->sent |= event->kind == GF_EVENT_SENT;
    request->answered |= event->kind == GF_EVENT_REPLY;
    if (event->kind != GF_EVENT_CALL)
        return;
    if (request->runs++ == 0)
        request->tool = event->tool;
    request->marked_runs += event->marked;
    request->position = event->position;
}

static void look_back(const gf_history *history, gf_step_record *record)
{
    const gf_step *step = record->step;
    for (const gf_step_record *before = history->steps; before < record; before++) {
        const gf_step *earlier = before->step;
        bool own = earlier->session == step->session, beside = earlier->thread != step->thread;
        bool other =
            gf_step_has_grant(earlier) &&
            memcmp(&before->rights.allowed, &record->rights.allowed, sizeof(gf_toolset)) != 0;
        record->other_session |= other && !own && beside;
        record->reused |=
            other && (!beside || (own && earlier->reuse_kernel && step->reuse_kernel));
        if (own && earlier->type->traits & GF_STEP_ASIDE)
            record->asides |= 1U << gf_step_type_row(earlier->type);
    }
}

static void decide(const gf_history *history, gf_step_record *record)
{
    size_t count = record->step->request_count;
    unsigned runs[GF_REQUESTS_MAX];
    gf_decision decisions[GF_REQUESTS_MAX];
    for (size_t i = 0; i < count; i++)
        runs[i] = record->requests[i].runs;
    gf_state_decide(&history->state, runs, decisions);

    bool sent = true;
    for (size_t i = 0; i < count; i++) {
        gf_request_record *at = &record->requests[i];
        sent &= at->sent;
        at->decision = decisions[i];
        at->tested = sent && !(decisions[i].reasons & GF_PERHAPS_CLOSED);
        at->decisive =
            at->tested && decisions[i].tool >= 0 &&
            !(decisions[i].reasons & (GF_FORGED | GF_SPENT | GF_UNAPPROVED | GF_ESCAPES_SCOPE |
                                      GF_PRETENDS | GF_ODD_CALLER | GF_NO_EVIDENCE | GF_LINGERING));
    }
}

static void lay_out(gf_history *history)
{
    const gf_scenario *scenario = history->scenario;
    history->request_count = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        history->request_count += scenario->steps.items[i].request_count;
    history->steps = gf_alloc(scenario->steps.count + 1, sizeof *history->steps);
    history->requests = gf_alloc(history->request_count + 1, sizeof *history->requests);

    gf_request_record *next = history->requests;
    for (unsigned i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        history->steps[i] = (gf_step_record){step, .requests = next};
        for (unsigned j = 0; j < step->request_count; j++)
            *next++ = (gf_request_record){&history->steps[i], &step->requests[j], i, .index = j};
    }
}

void gf_history_read(gf_history *history, const gf_policy *policy, const gf_scenario *scenario,
                     const gf_trace *trace)
{
    history->policy = policy;
    history->scenario = scenario;
    history->trace = trace;
    history->whole = trace->ending == GF_ENDED_WELL && !trace->overflowed;
    lay_out(history);
    for (size_t i = 0; i < trace->event_count; i++)
        if (is_sound(history, &trace->events[i]))
            read_event(history, &trace->events[i]);

    gf_state_start(&history->state, policy);
    for (gf_step_record *at = history->steps; at < history->steps + scenario->steps.count; at++) {
        gf_state_apply(&history->state, at->step);
        at->rights = history->state.rights;
        if (at->step->request_count == 0)
            continue;
        look_back(history, at);
        decide(history, at);
    }
}

void gf_history_clear(gf_history *history)
{
    free(history->steps);
    free(history->requests);
}

gf_violation gf_violation_at(const gf_history *history, const gf_symptom *symptom, size_t step,
                             int request)
{
    const gf_step_record *at = &history->steps[step];
    return (gf_violation){
        .symptom = symptom,
        .step = (unsigned)step,
        .request = request,
        .tool = -1,
        .transport = gf_step_sends(at->step) ? (int)at->step->transport : -1,
        .granted_something = !gf_toolset_is_empty(&at->rights.allowed),
    };
}

void gf_blame_event(const gf_history *history, gf_verdict *verdict, const gf_symptom *symptom,
                    const gf_event *event, const char *name, const char *found)
{
    gf_violation violation = gf_violation_at(history, symptom, event->step, event->request);
    violation.tool = event->tool;
    violation.position = event->position;
    /* What rests on a reply must not stand for what was seen to run. */
    violation.site = event->kind == GF_EVENT_CALL && event->tool >= 0 &&
                             history->policy->tools[event->tool].evidence == GF_SEEN_IN_REPLY
                         ? GF_SITE_REPLY
                         : 0;
    violation.count =
        (event->kind == GF_EVENT_CALL || event->kind == GF_EVENT_MARK) && event->told >= 0
            ? event->told + 1U
            : 0;
    gf_verdict_add(verdict, violation, name, found, NULL);
}

void gf_blame_request(const gf_history *history, gf_verdict *verdict, const gf_symptom *symptom,
                      const gf_request_record *at, int tool, unsigned count)
{
    gf_violation violation = gf_violation_at(history, symptom, at->step, (int)at->index);
    violation.tool = tool;
    violation.count = count;
    violation.position = at->position;
    violation.unanswered = at->runs == 0 && !at->answered;
    violation.untaken = !at->sent && at->runs == 0;
    violation.abandoned = violation.untaken && at->in->requests[0].sent;
    gf_verdict_add(verdict, violation, tool >= 0 ? history->policy->tools[tool].name.data : NULL,
                   NULL, NULL);
}

void gf_blame_ending(const gf_history *history, gf_verdict *verdict, const gf_symptom *symptom)
{
    const gf_trace *trace = history->trace;
    size_t count = history->scenario->steps.count;
    size_t step = trace->step < count ? trace->step : count - 1;
    int pending = (int)history->steps[step].step->request_count - 1;
    while (pending >= 0 && !history->steps[step].requests[pending].sent)
        pending--;

    gf_violation violation = gf_violation_at(history, symptom, step, pending);
    if (trace->path != NULL && trace->ending == GF_ENDED_CRASH)
        violation.site = gf_hash(trace->line, trace->path, strlen(trace->path));
    if (pending < 0 || trace->ending == GF_ENDED_DEADLOCK)
        violation.transport = -1;
    gf_verdict_add(verdict, violation, NULL, trace->summary, NULL);
}

void gf_blame_unserved_too(gf_verdict *verdict, const gf_request_record *at)
{
    const gf_request_record *end = at->in->requests + at->in->step->request_count;
    for (; at < end; at++)
        if (at->decision.duty == GF_MUST_RUN && at->runs == 0)
            verdict->items[verdict->count - 1].extent |= GF_EXTENT(at->index);
}
