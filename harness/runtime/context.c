#include "harness/runtime/context.h"

static gf_context *current_context;

gf_context *gf_context_current(void)
{
    return current_context;
}

void gf_context_set_current(gf_context *context)
{
    current_context = context;
}

void gf_context_note_clock(void)
{
    if (current_context != NULL && !current_context->buffer->clock_read)
        current_context->buffer->clock_read = true;
}

unsigned gf_context_step(const gf_context *context)
{
    const gf_thread *thread = gf_thread_current();
    if (thread != NULL)
        return thread->step;
    unsigned served = context->served;
    return (served > 0 ? served - 1 : context->buffer->step) % GF_STEPS_MAX;
}

/* A thread of the target's own is taken to work for the running step, unless several run, or a
 * suspended one has sent requests that it may be serving. */
bool gf_context_step_is_uncertain(const gf_context *context)
{
    if (gf_thread_current() != NULL || context->served > 0)
        return false;
    const gf_placement *placement = gf_scheduler_placement(context->scheduler);
    for (gf_thread_set left = gf_placement_suspended(placement); left != 0; left &= left - 1)
        if (gf_requests_any_taken(context->requests, placement->threads[__builtin_ctz(left)].step))
            return true;
    return gf_scheduler_runs_freely(context->scheduler);
}

bool gf_context_may_serve_suspended(const gf_context *context)
{
    return gf_thread_current() == NULL && context->served == 0 &&
           gf_placement_suspended(gf_scheduler_placement(context->scheduler)) != 0;
}

gf_mark_scope gf_context_scope(const gf_context *context, unsigned step)
{
    unsigned session = context->steps[step].session;
    const gf_callers *callers = gf_requests_callers(context->requests);
    return (gf_mark_scope){context->serial,
                           session,
                           context->steps[step].profile,
                           gf_requests_directory(context->requests, session),
                           context->scratch,
                           gf_requests_owners(context->requests),
                           callers->odd >= 0 ? callers->names[callers->odd] : "",
                           (unsigned)callers->odd};
}

gf_environment_guard *gf_context_guard(gf_context *context)
{
    const gf_thread *thread = gf_thread_current();
    if (thread == NULL)
        return NULL;
    if (gf_scheduler_runs_freely(context->scheduler))
        context->guards[thread->index] = NULL;
    return context->guards[thread->index];
}
