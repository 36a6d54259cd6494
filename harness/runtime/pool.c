/* The pool. Whichever thread holds the baton asks the plan who is next, and wakes that one.
 *
 * When the plan knows no way on, or a step waits for something that the scheduler cannot see, the
 * lanes are loosened: every step that has begun runs freely to its end, and the last takes up the
 * baton again. So no pause can make a target hang. */
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/runtime/state.h"

enum { STALL_POLL_MS = 10 };

/* Global, because what the target calls takes no context. */
static _Thread_local gf_thread *current_lane;

gf_thread *gf_lane_current(void)
{
    return current_lane;
}

static void set_running(gf_executor *executor, gf_thread *lane)
{
    executor->suspended -= lane->state != GF_LANE_IDLE;
    executor->busy++;
    lane->state = GF_LANE_RUNNING;
    executor->running = lane;
    executor->buffer->step = lane->step;
    executor->buffer->beat++;
}

void gf_lanes_loosen(gf_executor *executor)
{
    if (executor->buffer->ending != GF_ENDED_WELL)
        return;
    for (gf_thread *lane = executor->lanes; lane < executor->lanes + GF_THREADS_MAX; lane++) {
        if (lane->state != GF_LANE_PAUSED && lane->state != GF_LANE_BLOCKED)
            continue;
        executor->loose = true;
        lane->retries = false;
        set_running(executor, lane);
        gf_baton_give(&lane->baton);
    }
}

/* With the spinlock held. Returns the baton to give, or NULL. */
static gf_baton *next_baton(gf_executor *executor)
{
    if (executor->busy > 0)
        return NULL;
    executor->loose = false;
    gf_thread *lane = gf_plan_next(executor);
    if (lane != NULL) {
        set_running(executor, lane);
        return &lane->baton;
    }
    if (executor->suspended > 0 && executor->buffer->ending == GF_ENDED_WELL) {
        gf_lanes_loosen(executor);
        executor->loose = executor->busy > 1;
        return NULL;
    }
    executor->running = NULL;
    return &executor->baton;
}

/* With the spinlock held, which it lets go of. Returns when the lane is to run again. */
static void hand_on(gf_thread *lane, gf_lane_state state)
{
    gf_executor *executor = lane->executor;
    lane->state = state;
    executor->busy--;
    executor->suspended += state != GF_LANE_IDLE;
    gf_baton *next = next_baton(executor);
    gf_spinlock_unlock(&executor->spinlock);
    if (next == &lane->baton)
        return;
    if (next != NULL)
        gf_baton_give(next);
    gf_baton_take(&lane->baton);
    executor->buffer->thread = lane->id;
}

bool gf_lane_suspend(gf_thread *lane, gf_lane_state state)
{
    gf_executor *executor = lane->executor;
    gf_environment_compare(lane);
    gf_spinlock_lock(&executor->spinlock);
    if (executor->loose) {
        gf_spinlock_unlock(&executor->spinlock);
        return false;
    }
    executor->buffer->accesses.pause_count += state == GF_LANE_PAUSED;
    hand_on(lane, state);
    gf_environment_note(lane);
    return lane->retries;
}

static void *serve_lane(void *context)
{
    gf_thread *lane = current_lane = context;
    gf_executor *executor = lane->executor;
    lane->id = gettid();
    gf_baton_take(&lane->baton);
    executor->buffer->thread = lane->id;
    if (executor->binding->thread_start != NULL)
        executor->binding->thread_start();
    gf_hide_accesses();
    while (lane->action != GF_ACTION_QUIT) {
        if (executor->options.unscheduled && executor->loose)
            gf_lane_run_freely(lane);
        else
            gf_lane_perform(lane);
        gf_spinlock_lock(&executor->spinlock);
        hand_on(lane, GF_LANE_IDLE);
    }
    gf_show_accesses();
    return NULL;
}

int gf_threads_count(void)
{
    struct stat folder = {0};
    gf_hide_accesses();
    stat("/proc/self/task", &folder);
    gf_show_accesses();
    return (int)folder.st_nlink;
}

bool gf_target_has_threads(void)
{
    return gf_threads_count() != gf_executor_current()->own_threads;
}

void gf_lane_start(gf_executor *executor, gf_thread *lane)
{
    lane->executor = executor;
    int before = gf_threads_count(); /* a sanitizer may start one of its own with the first */
    int failure = pthread_create(&lane->thread, NULL, serve_lane, lane);
    lane->started = failure == 0;
    executor->own_threads += gf_threads_count() - before;
    if (failure != 0)
        gf_executor_fail(executor, "cannot start a thread: %s", strerror(failure));
}

void gf_lane_end(gf_thread *lane)
{
    if (!lane->started || lane->state != GF_LANE_IDLE)
        return;
    lane->action = GF_ACTION_QUIT;
    gf_baton_give(&lane->baton);
    pthread_join(lane->thread, NULL);
    /* The kernel counts it for a moment longer. */
    while (tgkill(getpid(), lane->id, 0) == 0)
        sched_yield();
    lane->executor->own_threads--;
    lane->started = false;
    lane->action = GF_ACTION_OPEN;
}

static void start_all(gf_executor *executor)
{
    const gf_scenario *scenario = executor->scenario;
    for (; executor->next < scenario->steps.count; executor->next++) {
        const gf_step *step = &scenario->steps.items[executor->next];
        if (gf_step_sends(step))
            gf_requests_prepare(executor, step, &executor->flights[executor->next]);
    }
    executor->loose = true;
    for (uint32_t left = gf_scenario_threads(scenario); left != 0; left &= left - 1) {
        set_running(executor, &executor->lanes[__builtin_ctz(left)]);
        gf_baton_give(&executor->running->baton);
    }
}

void gf_lanes_run(gf_executor *executor)
{
    gf_event_buffer *buffer = executor->buffer;
    gf_spinlock_lock(&executor->spinlock);
    if (executor->options.unscheduled && buffer->ending == GF_ENDED_WELL)
        start_all(executor);
    gf_baton *first = next_baton(executor);
    gf_spinlock_unlock(&executor->spinlock);
    if (first != NULL)
        gf_baton_give(first);
    if (executor->options.places == NULL)
        return gf_baton_take(&executor->baton);
    while (!gf_baton_take_within(&executor->baton, STALL_POLL_MS)) {
        gf_spinlock_lock(&executor->spinlock);
        if (buffer->stalled_at == buffer->beat)
            gf_lanes_loosen(executor);
        gf_spinlock_unlock(&executor->spinlock);
    }
}
