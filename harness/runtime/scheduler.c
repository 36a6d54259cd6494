#include "harness/runtime/scheduler.h"

#include <stdlib.h>
#include <string.h>

#include "harness/runtime/locks.h"
#include "harness/runtime/planner.h"
#include "harness/runtime/pool.h"
#include "harness/runtime/protocol/sync.h"

enum { STALL_POLL_MS = 10 };

/* Who is to be woken, if not a thread of the pool. */
enum { NOBODY = -1, CALLER = -2 };

struct gf_scheduler {
    gf_event_buffer *buffer;
    gf_scheduler_action *perform;
    void *context;
    gf_pool *pool;
    bool unscheduled;
    gf_semaphore finished; /* wakes the caller of gf_scheduler_run() */

    gf_spinlock spinlock; /* for all that follows */
    bool runs_freely;     /* several threads may be running */
    const gf_thread *last_woken;
    gf_placement placement;
    gf_planner planner;
    gf_locks locks;
};

/* Global, because what the target calls takes no context. */
static _Thread_local gf_thread *current_thread;

gf_thread *gf_thread_current(void)
{
    return current_thread;
}

static bool is_going_well(const gf_scheduler *scheduler)
{
    return scheduler->buffer->ending == GF_ENDED_WELL;
}

/* This and the next four need the spinlock. */
static void set_running(gf_scheduler *scheduler, gf_thread *thread)
{
    gf_placement_set_state(&scheduler->placement, thread, GF_THREAD_RUNNING);
    scheduler->last_woken = thread;
    scheduler->buffer->step = thread->step;
    scheduler->buffer->progress++;
}

static void run_freely(gf_scheduler *scheduler, gf_thread_set threads)
{
    for (; threads != 0 && is_going_well(scheduler); threads &= threads - 1) {
        gf_thread *thread = &scheduler->placement.threads[__builtin_ctz(threads)];
        scheduler->runs_freely = true;
        scheduler->locks.released[thread->index] = false;
        set_running(scheduler, thread);
        gf_pool_wake(scheduler->pool, thread->index);
    }
}

static gf_thread *plan(gf_scheduler *scheduler)
{
    if (!is_going_well(scheduler))
        return NULL;
    if (scheduler->placement.blocked == 0)
        return gf_planner_next(&scheduler->planner);
    gf_thread *thread = gf_locks_next(&scheduler->locks, scheduler->buffer);
    return thread ? gf_planner_advance(&scheduler->planner, thread) : NULL;
}

/* Returns who is to be woken, once the spinlock is free. */
static int choose_next(gf_scheduler *scheduler)
{
    const gf_placement *placement = &scheduler->placement;
    if (placement->running != 0)
        return NOBODY;
    scheduler->runs_freely = false;
    gf_thread *thread = plan(scheduler);
    if (thread != NULL) {
        set_running(scheduler, thread);
        return (int)thread->index;
    }
    run_freely(scheduler, gf_placement_suspended(placement));
    scheduler->runs_freely = __builtin_popcount(placement->running) > 1;
    if (placement->running != 0)
        return NOBODY;
    scheduler->last_woken = NULL;
    return CALLER;
}

/* Lets go of the spinlock too. Returns true if the next to run is the calling thread itself. */
static bool switch_threads(gf_scheduler *scheduler, const gf_thread *own)
{
    int next = choose_next(scheduler);
    gf_spinlock_unlock(&scheduler->spinlock);
    if (own != NULL && next == (int)own->index)
        return true;
    if (next == CALLER)
        gf_semaphore_post(&scheduler->finished);
    else if (next != NOBODY)
        gf_pool_wake(scheduler->pool, (unsigned)next);
    return false;
}

bool gf_scheduler_suspend(gf_scheduler *scheduler, gf_thread_state state)
{
    gf_thread *thread = current_thread;
    gf_spinlock_lock(&scheduler->spinlock);
    if (scheduler->runs_freely) {
        gf_spinlock_unlock(&scheduler->spinlock);
        return false;
    }
    scheduler->buffer->accesses.pause_count += state == GF_THREAD_PAUSED;
    gf_placement_set_state(&scheduler->placement, thread, state);
    if (!switch_threads(scheduler, thread))
        gf_pool_sleep(scheduler->pool, thread->index);
    scheduler->buffer->thread = gf_pool_thread_id(scheduler->pool, thread->index);
    return scheduler->locks.released[thread->index];
}

static void perform_all_steps(gf_scheduler *scheduler, gf_thread *thread)
{
    for (unsigned from = 0; is_going_well(scheduler) &&
                            gf_planner_next_unscheduled(&scheduler->planner, thread, &from);) {
        scheduler->buffer->progress++;
        scheduler->perform(scheduler->context, thread);
    }
}

static bool work(void *context, unsigned index)
{
    gf_scheduler *scheduler = context;
    gf_thread *thread = current_thread = &scheduler->placement.threads[index];
    scheduler->buffer->thread = gf_pool_thread_id(scheduler->pool, index);
    if (scheduler->unscheduled && scheduler->runs_freely)
        perform_all_steps(scheduler, thread);
    else
        scheduler->perform(scheduler->context, thread);
    gf_spinlock_lock(&scheduler->spinlock);
    gf_placement_set_state(&scheduler->placement, thread, GF_THREAD_IDLE);
    return switch_threads(scheduler, thread);
}

gf_scheduler *gf_scheduler_new(const gf_target *adapter, gf_event_buffer *buffer,
                               gf_scheduler_action *perform, void *context)
{
    gf_scheduler *scheduler = gf_alloc(1, sizeof *scheduler);
    *scheduler = (gf_scheduler){
        .buffer = buffer,
        .perform = perform,
        .context = context,
        .pool = gf_pool_new(work, scheduler),
        .planner = {.placement = &scheduler->placement, .adapter = adapter},
        .locks = {.placement = &scheduler->placement, .turns_end = adapter->end_turn != NULL},
    };
    return scheduler;
}

void gf_scheduler_free(gf_scheduler *scheduler)
{
    if (scheduler == NULL)
        return;
    gf_scheduler_end_threads(scheduler);
    gf_pool_free(scheduler->pool);
    free(scheduler);
}

void gf_scheduler_start(gf_scheduler *scheduler)
{
    gf_pool_count_threads(scheduler->pool);
}

void gf_scheduler_end_threads(gf_scheduler *scheduler)
{
    for (unsigned i = 0; i < GF_THREADS_MAX; i++)
        if (scheduler->placement.threads[i].state == GF_THREAD_IDLE)
            gf_pool_end(scheduler->pool, i);
}

void gf_scheduler_prepare(gf_scheduler *scheduler, const gf_scenario *scenario,
                          gf_run_options options)
{
    scheduler->unscheduled = options.unscheduled;
    scheduler->planner.scenario = scenario;
    scheduler->planner.places = options.places;
    /* Of an unscheduled run, the planner orders only the closing of sessions. */
    scheduler->planner.next = options.unscheduled ? scenario->steps.count : 0;
    gf_placement_reset(&scheduler->placement);
    gf_locks_reset(&scheduler->locks);
    /* Here and not when first needed: a thread is ordered after the one that made it. */
    for (size_t i = 0; i < scenario->steps.count; i++) {
        int failure = gf_pool_start(scheduler->pool, scenario->steps.items[i].thread);
        if (failure != 0)
            gf_buffer_fail(scheduler->buffer, 0, "cannot start a thread: %s", strerror(failure));
    }
}

void gf_scheduler_run(gf_scheduler *scheduler)
{
    gf_spinlock_lock(&scheduler->spinlock);
    if (scheduler->unscheduled)
        run_freely(scheduler, gf_scenario_threads(scheduler->planner.scenario));
    switch_threads(scheduler, NULL);
    if (scheduler->planner.places == NULL)
        return gf_semaphore_wait(&scheduler->finished);
    while (!gf_semaphore_wait_for(&scheduler->finished, STALL_POLL_MS)) {
        gf_spinlock_lock(&scheduler->spinlock);
        if (scheduler->buffer->stalled_at == scheduler->buffer->progress)
            run_freely(scheduler, gf_placement_suspended(&scheduler->placement));
        gf_spinlock_unlock(&scheduler->spinlock);
    }
}

const gf_placement *gf_scheduler_placement(const gf_scheduler *scheduler)
{
    return &scheduler->placement;
}

const gf_thread *gf_scheduler_last_woken(const gf_scheduler *scheduler)
{
    return scheduler->last_woken;
}

bool gf_scheduler_runs_freely(const gf_scheduler *scheduler)
{
    return scheduler->runs_freely;
}

bool gf_scheduler_sees_other_threads(const gf_scheduler *scheduler)
{
    return gf_pool_has_other_threads(scheduler->pool);
}

void gf_scheduler_lock_taken(gf_scheduler *scheduler, gf_lock lock)
{
    gf_spinlock_lock(&scheduler->spinlock);
    gf_locks_take(&scheduler->locks, current_thread, lock);
    gf_spinlock_unlock(&scheduler->spinlock);
}

void gf_scheduler_lock_released(gf_scheduler *scheduler, uint64_t object)
{
    const gf_thread *thread = current_thread;
    gf_spinlock_lock(&scheduler->spinlock);
    gf_locks_release(&scheduler->locks, thread, object);
    gf_spinlock_unlock(&scheduler->spinlock);
}

bool gf_scheduler_lock_blocked(gf_scheduler *scheduler, gf_lock lock)
{
    const gf_thread *thread = current_thread;
    gf_locks *locks = &scheduler->locks;
    gf_spinlock_lock(&scheduler->spinlock);
    gf_thread_set suspended = gf_placement_suspended(&scheduler->placement);
    bool helps = (lock.yields && suspended != 0) ||
                 gf_locks_is_held(locks, lock.object, ~scheduler->placement.running);
    if (thread != NULL)
        gf_locks_wait(locks, thread, lock);
    else if (gf_locks_is_held(locks, lock.object, suspended))
        run_freely(scheduler, suspended); /* the running step is likely to wait for this thread */
    gf_spinlock_unlock(&scheduler->spinlock);
    return thread != NULL && helps;
}
