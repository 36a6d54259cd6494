/* A scenario's executions and requests as an adapter takes them, and which of them a handler's call
 * belongs to.
 *
 * Threads of the target may call in however late, so what those calls read lasts as long as the
 * table does, and they follow no pointer into a scenario. */
#ifndef GF_RUNTIME_REQUESTS_H
#define GF_RUNTIME_REQUESTS_H

#include "harness/model/scenario.h"
#include "harness/runtime/callers.h"
#include "harness/runtime/protocol/event_buffer.h"
#include "harness/runtime/protocol/marks.h"
#include "harness/runtime/protocol/options.h"
#include "harness/runtime/protocol/scopes.h"

typedef struct gf_requests gf_requests;

/* Sessions get their directories in `folder`. All three must outlive the table. */
gf_requests *gf_requests_new(const gf_policy *policy, const char *folder, gf_event_buffer *buffer);
void gf_requests_free(gf_requests *requests);

/* Replaces the last scenario's. If a directory cannot be made, it ends the run in the buffer. */
void gf_requests_prepare(gf_requests *requests, const gf_scenario *scenario, unsigned serial,
                         const gf_run_options *options);
/* Only that of a step that sends is filled in. */
gf_execution *gf_requests_execution(gf_requests *requests, unsigned step);
/* From now on, a call that belongs to the step is late. */
void gf_requests_end_step(gf_requests *requests, unsigned step);
void gf_requests_reopen_step(gf_requests *requests, unsigned step);
/* NULL if the session has never sent anything. */
const char *gf_requests_directory(const gf_requests *requests, unsigned session);

const gf_mark_owner *gf_requests_owners(const gf_requests *requests);
/* Whether a request of the step that must run was answered, and has reached no handler yet. */
bool gf_requests_await_handler(const gf_requests *requests, const gf_scenario *scenario,
                               unsigned step);

/* The step whose execution this is; -1 if it is a copy. */
int gf_requests_find_step(const gf_requests *requests, const gf_execution *execution);
/* The step's next request, which is recorded as sent. NULL after the last. */
const gf_request *gf_requests_take(gf_requests *requests, unsigned step);
bool gf_requests_any_taken(const gf_requests *requests, unsigned step);
/* `text` may be NULL. */
void gf_requests_record_reply(gf_requests *requests, unsigned id, const char *text);
/* Says in `call` which request it belongs to, and returns what that one injects. Without a mark in
 * `arguments`, the call stays with the step that it names. */
gf_injection gf_requests_attribute(gf_requests *requests, const char *arguments, gf_event *call);

const gf_callers *gf_requests_callers(const gf_requests *requests);
gf_caller gf_requests_caller(const gf_requests *requests, unsigned session);

/* What the guards need to know of one request. */
typedef struct gf_request_facts {
    unsigned step, session;
    int index, tool; /* in its step, and in the policy */
    gf_answer answer;
    char result[2 * GF_MARK_SIZE]; /* marked as its own */
} gf_request_facts;

/* Both give NULL if there is no such request. */
const gf_request_facts *gf_requests_facts(const gf_requests *requests, unsigned id);
const gf_request_facts *gf_requests_facts_at(const gf_requests *requests, unsigned step, int index);
/* As gf_requests_attribute(), for what is no run of a handler. */
void gf_requests_locate(const gf_requests *requests, const char *arguments, gf_event *event);

#endif
