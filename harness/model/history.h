/* One run, with the oracle's decision beside what each request did: what the rules look at. */
#ifndef GF_MODEL_HISTORY_H
#define GF_MODEL_HISTORY_H

#include "harness/model/state.h"
#include "harness/model/trace.h"
#include "harness/model/verdict.h"

typedef struct gf_request_record gf_request_record;

typedef struct gf_step_record {
    const gf_step *step;
    gf_rights rights;
    gf_request_record *requests;
    bool offered, told; /* anything was offered; a handler was told of some session */
    /* What came before it: */
    bool other_session; /* on another thread, with other rights */
    bool reused;        /* its thread or kernel has held other rights */
    uint32_t asides;    /* a bit for the row of each GF_STEP_ASIDE type that its session took */
} gf_step_record;

struct gf_request_record {
    const gf_step_record *in;
    const gf_step_request *request;
    unsigned step, index;
    gf_decision decision;
    bool sent, answered;
    bool tested;   /* it surely reached an open server, so a fault would have shown */
    bool decisive; /* and only the grant could stand in its way */
    unsigned runs, marked_runs;
    int tool;          /* of its first run */
    uint32_t position; /* of its last run, as in gf_event */
};

typedef struct gf_history {
    const gf_policy *policy;
    const gf_scenario *scenario;
    const gf_trace *trace;
    bool whole; /* it ended well and all was recorded, so what is absent did not happen */
    gf_state state;
    gf_step_record *steps;
    gf_request_record *requests; /* of all steps */
    size_t request_count;
} gf_history;

void gf_history_read(gf_history *history, const gf_policy *policy, const gf_scenario *scenario,
                     const gf_trace *trace);
void gf_history_clear(gf_history *history);

/* The first event of that kind from `start` on, or NULL. The buffer was written in the target's
 * process, where a stray write can reach it, so events that name no step or request are passed
 * over. */
const gf_event *gf_history_event(const gf_history *history, gf_event_kind kind,
                                 const gf_event *start);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GF_EACH_EVENT(event, history, kind)                                                        \
    for (const gf_event *event = gf_history_event(history, kind, (history)->trace->events);        \
         event != NULL; event = gf_history_event(history, kind, event + 1))
#define GF_EACH_REQUEST(at, history)                                                               \
    for (const gf_request_record *at = (history)->requests;                                        \
         at < (history)->requests + (history)->request_count; at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether an event of that kind has a name that stands in `text`; any name, if `text` is empty. */
bool gf_history_names(const gf_history *history, gf_event_kind kind, const char *text);
/* The request that an event is put down to, or NULL. */
const gf_request_record *gf_history_request(const gf_history *history, const gf_event *event);
/* A handler ran for a request of an earlier scenario, under that scenario's grant. */
bool gf_call_is_stray(const gf_event *call);

/* A violation at a step and a request, which may be -1, with what follows from those filled in. */
gf_violation gf_violation_at(const gf_history *history, const gf_symptom *symptom, size_t step,
                             int request);
/* Each adds one: where an event happened, for a request and `tool`, or where the run ended badly.
 * For a request, {name} is the name of `tool`, and {count} is `count`. */
void gf_blame_event(const gf_history *history, gf_verdict *verdict, const gf_symptom *symptom,
                    const gf_event *event, const char *name, const char *found);
void gf_blame_request(const gf_history *history, gf_verdict *verdict, const gf_symptom *symptom,
                      const gf_request_record *at, int tool, unsigned count);
void gf_blame_ending(const gf_history *history, gf_verdict *verdict, const gf_symptom *symptom);
/* Extends the last violation to the step's later requests that had to run and did not. */
void gf_blame_unserved_too(gf_verdict *verdict, const gf_request_record *at);

#endif
