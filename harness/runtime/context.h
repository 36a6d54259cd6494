/* What the calls from a target and its binding work on. They take no argument that could say, so a
 * process has at most one context: its executor's. */
#ifndef GF_RUNTIME_CONTEXT_H
#define GF_RUNTIME_CONTEXT_H

#include "harness/runtime/environment.h"
#include "harness/runtime/requests.h"
#include "harness/runtime/scheduler.h"

typedef struct gf_context {
    const gf_policy *policy;
    const char *scratch;
    gf_event_buffer *buffer;
    gf_requests *requests;
    gf_scheduler *scheduler;
    bool started; /* the adapter's `start` has returned */

    gf_run_options options;
    const gf_scenario *scenario; /* only for as long as one of its steps runs */
    unsigned serial;             /* of the scenario, in this process */
    _Atomic unsigned newcomers;  /* the sessions that repetitions have opened in it */
    _Atomic unsigned served;     /* the step of the last gf_step_serve(), plus 1 */
    /* Copied, since a thread of the target may outlast the scenario. */
    struct {
        unsigned session;
        int profile; /* or -1 */
    } steps[GF_STEPS_MAX];
    gf_environment_guard *guards[GF_THREADS_MAX]; /* of the step on each thread, or NULL */
} gf_context;

/* NULL if the process has no executor. */
gf_context *gf_context_current(void);
void gf_context_set_current(gf_context *context);

/* The target has read a clock. Any thread may call it, and with no executor. */
void gf_context_note_clock(void);

/* The step that the calling thread is taken to work for. */
unsigned gf_context_step(const gf_context *context);
/* Whether that may well be the wrong one. */
bool gf_context_step_is_uncertain(const gf_context *context);
/* Whether a suspended step may have handed the calling thread work that needs no request. */
bool gf_context_may_serve_suspended(const gf_context *context);
gf_mark_scope gf_context_scope(const gf_context *context, unsigned step);
/* The calling thread's, or NULL. Once threads have run freely any step may have written the
 * environment, so the guard is dropped. */
gf_environment_guard *gf_context_guard(gf_context *context);

#endif
