/* Who holds which lock, and who runs when a step has to wait for one. */
#include "harness/runtime/state.h"

#define DEADLOCK "sessions wait for each other's locks"

static void drop_hold(gf_executor *executor, size_t index)
{
    /* Volatile, or the compiler would make it a call of memmove(), which is watched. */
    volatile gf_hold *holds = executor->holds;
    for (executor->hold_count--; index < executor->hold_count; index++)
        holds[index] = holds[index + 1];
}

bool gf_lock_is_scheduled(void)
{
    const gf_executor *executor = gf_executor_current();
    return executor != NULL && executor->started && !executor->options.unscheduled;
}

void gf_lock_taken(gf_lock lock)
{
    gf_thread *lane = gf_lane_current();
    gf_access_note((gf_access){lock.object, 1, lock.shared ? GF_ACCESS_SHARE : GF_ACCESS_LOCK,
                               .site = lock.site},
                   NULL, NULL);
    if (lane == NULL || !gf_lock_is_scheduled())
        return;
    gf_executor *executor = lane->executor;
    gf_spinlock_lock(&executor->spinlock);
    /* A Python lock that served as a signal is never released, so the oldest hold makes room. */
    if (executor->hold_count == GF_HOLDS_MAX)
        drop_hold(executor, 0);
    executor->holds[executor->hold_count++] = (gf_hold){lock.object, lane->session, lock.site};
    gf_spinlock_unlock(&executor->spinlock);
}

void gf_lock_released(uint64_t object)
{
    gf_executor *executor = gf_executor_current();
    const gf_thread *own = gf_lane_current();
    if (!gf_lock_is_scheduled())
        return;
    gf_access_note((gf_access){object, 1, .kind = GF_ACCESS_UNLOCK}, NULL, NULL);
    gf_spinlock_lock(&executor->spinlock);
    size_t found = GF_HOLDS_MAX;
    for (size_t i = 0; i < executor->hold_count; i++)
        if (executor->holds[i].object == object &&
            (found == GF_HOLDS_MAX || (own != NULL && executor->holds[i].session == own->session)))
            found = i;
    if (found < GF_HOLDS_MAX)
        drop_hold(executor, found);
    for (size_t i = 0; executor->suspended > 0 && i < GF_THREADS_MAX; i++)
        executor->lanes[i].retries |= executor->lanes[i].wait.object == object;
    gf_spinlock_unlock(&executor->spinlock);
}

bool gf_lock_has_company(void)
{
    const gf_thread *lane = gf_lane_current();
    return lane != NULL && lane->executor->suspended > 0;
}

/* The lane where the holder is in a step or a turn; NULL if it is in neither. */
static gf_thread *lane_of(gf_executor *executor, const gf_hold *hold)
{
    gf_thread *lane = &executor->lanes[executor->sessions[hold->session].thread];
    bool there = lane->state == GF_LANE_IDLE
                     ? lane->turn == (int)hold->session && executor->target->end_turn != NULL
                     : lane->session == hold->session;
    return there ? lane : NULL;
}

/* The first hold of `object` whose lane is one of `among`, which has a bit for each. */
static const gf_hold *find_hold(gf_executor *executor, uint64_t object, uint32_t among)
{
    for (const gf_hold *hold = executor->holds; hold < executor->holds + executor->hold_count;
         hold++) {
        const gf_thread *lane = hold->object == object ? lane_of(executor, hold) : NULL;
        if (lane != NULL && (among >> (lane - executor->lanes) & 1) != 0)
            return hold;
    }
    return NULL;
}

static uint32_t lanes_in(const gf_executor *executor, gf_lane_state state)
{
    uint32_t lanes = 0;
    for (unsigned i = 0; i < GF_THREADS_MAX; i++)
        lanes |= (uint32_t)(executor->lanes[i].state == state) << i;
    return lanes;
}

bool gf_lock_blocked(gf_lock lock)
{
    gf_executor *executor = gf_executor_current();
    gf_thread *lane = gf_lane_current();
    if (!gf_lock_is_scheduled())
        return false;
    gf_hide_accesses();
    bool yields = lock.yields || (gf_lock_has_company() && !gf_target_has_threads());
    gf_spinlock_lock(&executor->spinlock);
    uint32_t stopped = lanes_in(executor, GF_LANE_PAUSED) | lanes_in(executor, GF_LANE_BLOCKED);
    bool helps = (yields && stopped != 0) ||
                 find_hold(executor, lock.object, stopped | lanes_in(executor, GF_LANE_IDLE));
    if (lane != NULL) {
        lane->wait = lock;
        lane->retries = false;
    } else if (find_hold(executor, lock.object, stopped) != NULL) {
        gf_lanes_loosen(executor); /* the running step is likely to be waiting for this thread */
    }
    gf_spinlock_unlock(&executor->spinlock);
    bool retries = lane != NULL && helps && gf_lane_suspend(lane, GF_LANE_BLOCKED);
    gf_show_accesses();
    return retries;
}

/* Those of `blocked` that wait for each other, and so for ever. */
static uint32_t deadlocked(gf_executor *executor, uint32_t blocked)
{
    for (uint32_t before = 0; blocked != before;) {
        before = blocked;
        for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
            const gf_lock *wait = &executor->lanes[i].wait;
            if (wait->timed || find_hold(executor, wait->object, blocked & ~(1U << i)) == NULL)
                blocked &= ~(1U << i);
        }
    }
    return blocked;
}

static void record_deadlock(gf_executor *executor, uint32_t lanes)
{
    gf_access_log *log = &executor->buffer->accesses;
    unsigned step = 0;
    for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
        const gf_thread *lane = &executor->lanes[i];
        if ((lanes >> i & 1) == 0)
            continue;
        const gf_hold *hold = find_hold(executor, lane->wait.object, lanes & ~(1U << i));
        log->waits[log->wait_count++] =
            (gf_wait){hold->object, lane->session, hold->session, lane->wait.site, hold->site};
        step = lane->step > step ? lane->step : step;
    }
    gf_buffer_end(executor->buffer, GF_ENDED_DEADLOCK, step, DEADLOCK, NULL, NULL, 0);
}

void gf_lock_deadlock(const gf_link *ring, size_t count)
{
    const gf_executor *executor = gf_executor_current();
    const gf_step *steps = executor->scenario->steps.items;
    gf_access_log *log = &executor->buffer->accesses;
    unsigned last = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned step = ring[i].step - 1, holder = ring[(i + 1) % count].step - 1;
        log->waits[i] = (gf_wait){UINT64_MAX, steps[step].session, steps[holder].session,
                                  ring[i].waits_at, ring[i].taken_at};
        last = step > last ? step : last;
    }
    log->wait_count = (unsigned)count;
    gf_buffer_end(executor->buffer, GF_ENDED_DEADLOCK, last, DEADLOCK, NULL, NULL, 0);
}

gf_thread *gf_locks_next(gf_executor *executor)
{
    uint32_t blocked = lanes_in(executor, GF_LANE_BLOCKED);
    uint32_t movable = lanes_in(executor, GF_LANE_PAUSED) | lanes_in(executor, GF_LANE_IDLE);
    for (unsigned i = 0; i < GF_THREADS_MAX; i++)
        if ((blocked >> i & 1) != 0 && executor->lanes[i].retries)
            return &executor->lanes[i];
    for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
        const gf_hold *hold =
            blocked >> i & 1 ? find_hold(executor, executor->lanes[i].wait.object, movable) : NULL;
        if (hold != NULL)
            return lane_of(executor, hold);
    }
    uint32_t stuck = deadlocked(executor, blocked);
    if (stuck != 0)
        record_deadlock(executor, stuck);
    return stuck != 0 ? NULL : gf_plan_oldest_paused(executor);
}
