/* These run inside the target's calls, in ThreadSanitizer's sight, so they call no function of libc
 * without hiding it. */
#include "harness/runtime/preempt.h"

#include <string.h>

#include "harness/runtime/access_log.h"
#include "harness/runtime/annotations.h"
#include "harness/runtime/context.h"
#include "harness/runtime/locks.h"

bool gf_preempt_active;

gf_tracing gf_preempt_tracing(void)
{
    return gf_preempt_active ? gf_context_current()->options.tracing : GF_TRACE_NOTHING;
}

bool gf_preempt_is_wanted(void)
{
    if (!gf_preempt_active)
        return false;
    const gf_thread *thread = gf_thread_current();
    return gf_preempt_tracing() != GF_TRACE_NOTHING || (thread != NULL && thread->hits_left > 0);
}

gf_site gf_site_get(uint64_t key, const char *file, const char *function, unsigned line)
{
    const gf_context *context = gf_context_current();
    return context ? gf_access_log_site(&context->buffer->accesses, key, file, function, line) : 0;
}

void gf_access_note(gf_access access, const char *name, const char *value)
{
    gf_tracing depth = gf_preempt_tracing();
    if (depth == GF_TRACE_NOTHING)
        return;
    const gf_context *context = gf_context_current();
    const gf_thread *own = gf_thread_current();
    const gf_thread *thread = own ? own : gf_scheduler_last_woken(context->scheduler);
    if (thread == NULL)
        return;
    access.step = (uint16_t)thread->step;
    access.part =
        gf_scheduler_runs_freely(context->scheduler) ? GF_NO_PART : (uint16_t)thread->part;
    if (depth != GF_TRACE_VALUES)
        name = value = NULL;
    if (own != NULL)
        gf_access_log_merge(&context->buffer->accesses, access, name, value);
    else
        gf_access_log_add(&context->buffer->accesses, access, name, value);
}

void gf_access_variable(gf_access_kind kind, gf_site site, const char *name)
{
    if (gf_preempt_tracing() == GF_TRACE_NOTHING)
        return;
    gf_hide_accesses();
    uint64_t object = GF_NAMED_OBJECT(gf_hash(GF_HASH_START, name, strlen(name)));
    gf_show_accesses();
    gf_access_note((gf_access){object, 1, kind, site, .is_variable = true}, name, NULL);
}

bool gf_point_reach(gf_site site)
{
    gf_thread *thread = gf_thread_current();
    if (!gf_preempt_active || thread == NULL || site == 0 ||
        (thread->action != GF_ACTION_STEP && thread->part == GF_NO_PART))
        return false;
    if (gf_context_current()->scenario->steps.items[thread->step].type == &gf_step_wait)
        return false;
    gf_access_note((gf_access){.site = site, .is_point = true}, NULL, NULL);
    return thread->hits_left > 0 &&
           gf_context_current()->buffer->accesses.sites[site].place == thread->place &&
           --thread->hits_left == 0;
}

/* What other steps write to the environment meanwhile is not this one's doing. */
static bool suspend(gf_context *context, gf_thread_state state)
{
    gf_hide_accesses();
    gf_environment_guard *guard = gf_context_guard(context);
    if (guard != NULL)
        gf_environment_compare(guard);
    bool released = gf_scheduler_suspend(context->scheduler, state);
    if ((guard = gf_context_guard(context)) != NULL)
        gf_environment_note(guard);
    gf_show_accesses();
    return released;
}

void gf_point_pause(void)
{
    if (gf_thread_current() != NULL)
        suspend(gf_context_current(), GF_THREAD_PAUSED);
}

unsigned gf_step_identify(void)
{
    const gf_thread *thread = gf_thread_current();
    return thread ? thread->step + 1 : 0;
}

void gf_step_serve(unsigned step)
{
    if (gf_context_current() != NULL)
        gf_context_current()->served = step;
}

bool gf_lock_is_scheduled(void)
{
    const gf_context *context = gf_context_current();
    return context != NULL && context->started && !context->options.unscheduled;
}

void gf_lock_taken(gf_lock lock)
{
    gf_access_kind kind = lock.shared ? GF_ACCESS_SHARE : GF_ACCESS_LOCK;
    gf_access_note((gf_access){lock.object, 1, kind, .site = lock.site}, NULL, NULL);
    if (gf_thread_current() != NULL && gf_lock_is_scheduled())
        gf_scheduler_lock_taken(gf_context_current()->scheduler, lock);
}

void gf_lock_released(uint64_t object)
{
    if (!gf_lock_is_scheduled())
        return;
    gf_access_note((gf_access){object, 1, .kind = GF_ACCESS_UNLOCK}, NULL, NULL);
    gf_scheduler_lock_released(gf_context_current()->scheduler, object);
}

bool gf_other_step_is_suspended(void)
{
    return gf_thread_current() != NULL &&
           gf_placement_suspended(gf_scheduler_placement(gf_context_current()->scheduler)) != 0;
}

bool gf_target_has_threads(void)
{
    return gf_scheduler_sees_other_threads(gf_context_current()->scheduler);
}

bool gf_lock_blocked(gf_lock lock)
{
    if (!gf_lock_is_scheduled())
        return false;
    gf_context *context = gf_context_current();
    gf_hide_accesses();
    lock.yields = lock.yields || (gf_other_step_is_suspended() && !gf_target_has_threads());
    bool released =
        gf_scheduler_lock_blocked(context->scheduler, lock) && suspend(context, GF_THREAD_BLOCKED);
    gf_show_accesses();
    return released;
}

void gf_lock_deadlock(const gf_link *ring, size_t count)
{
    const gf_context *context = gf_context_current();
    gf_access_log *log = &context->buffer->accesses;
    unsigned last = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned step = ring[i].step - 1, holder = ring[(i + 1) % count].step - 1;
        log->waits[i] =
            (gf_wait){UINT64_MAX, context->steps[step].session, context->steps[holder].session,
                      ring[i].waits_at, ring[i].taken_at};
        last = step > last ? step : last;
    }
    log->wait_count = (unsigned)count;
    gf_buffer_end(context->buffer, GF_ENDED_DEADLOCK, last, GF_DEADLOCK_SUMMARY, NULL, NULL, 0);
}
