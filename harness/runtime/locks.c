#include "harness/runtime/locks.h"

void gf_locks_reset(gf_locks *locks)
{
    locks->hold_count = 0;
}

static void drop_hold(gf_locks *locks, size_t index)
{
    /* Volatile, or the compiler would make it a call of memmove(), which is watched. */
    volatile gf_hold *holds = locks->holds;
    for (locks->hold_count--; index < locks->hold_count; index++)
        holds[index] = holds[index + 1];
}

void gf_locks_take(gf_locks *locks, const gf_thread *thread, gf_lock lock)
{
    /* A Python lock that served as a signal is never released, so the oldest hold makes room. */
    if (locks->hold_count == GF_HOLDS_MAX)
        drop_hold(locks, 0);
    locks->holds[locks->hold_count++] = (gf_hold){lock.object, thread->session, lock.site};
}

void gf_locks_release(gf_locks *locks, const gf_thread *thread, uint64_t object)
{
    size_t found = GF_HOLDS_MAX;
    for (size_t i = 0; i < locks->hold_count; i++) {
        bool own = thread != NULL && locks->holds[i].session == thread->session;
        if (locks->holds[i].object == object && (found == GF_HOLDS_MAX || own))
            found = i;
    }
    if (found < GF_HOLDS_MAX)
        drop_hold(locks, found);
    for (size_t i = 0; gf_placement_suspended(locks->placement) != 0 && i < GF_THREADS_MAX; i++)
        locks->released[i] |= locks->waits[i].object == object;
}

void gf_locks_wait(gf_locks *locks, const gf_thread *thread, gf_lock lock)
{
    locks->waits[thread->index] = lock;
    locks->released[thread->index] = false;
}

/* The thread where the holder is in a step or a turn; NULL if it is in neither. */
static gf_thread *thread_of(const gf_locks *locks, const gf_hold *hold)
{
    gf_placement *placement = locks->placement;
    gf_thread *thread = &placement->threads[placement->sessions[hold->session].thread];
    bool there = thread->state == GF_THREAD_IDLE
                     ? thread->turn == (int)hold->session && locks->turns_end
                     : thread->session == hold->session;
    return there ? thread : NULL;
}

static const gf_hold *find_hold(const gf_locks *locks, uint64_t object, gf_thread_set among)
{
    for (const gf_hold *hold = locks->holds; hold < locks->holds + locks->hold_count; hold++) {
        const gf_thread *thread = hold->object == object ? thread_of(locks, hold) : NULL;
        if (thread != NULL && gf_thread_set_has(among, thread->index))
            return hold;
    }
    return NULL;
}

bool gf_locks_is_held(const gf_locks *locks, uint64_t object, gf_thread_set among)
{
    return find_hold(locks, object, among) != NULL;
}

/* Those of `blocked` that wait for each other, and so for ever. */
static gf_thread_set find_deadlocked(const gf_locks *locks, gf_thread_set blocked)
{
    for (gf_thread_set before = 0; blocked != before;) {
        before = blocked;
        for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
            const gf_lock *wait = &locks->waits[i];
            if (wait->timed || !gf_locks_is_held(locks, wait->object, blocked & ~(1U << i)))
                blocked &= ~(1U << i);
        }
    }
    return blocked;
}

static void record_deadlock(const gf_locks *locks, gf_thread_set threads, gf_event_buffer *buffer)
{
    gf_access_log *log = &buffer->accesses;
    unsigned step = 0;
    for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
        if (!gf_thread_set_has(threads, i))
            continue;
        const gf_thread *thread = &locks->placement->threads[i];
        const gf_lock *wait = &locks->waits[i];
        const gf_hold *hold = find_hold(locks, wait->object, threads & ~(1U << i));
        log->waits[log->wait_count++] =
            (gf_wait){hold->object, thread->session, hold->session, wait->site, hold->site};
        step = thread->step > step ? thread->step : step;
    }
    gf_buffer_end(buffer, GF_ENDED_DEADLOCK, step, GF_DEADLOCK_SUMMARY, NULL, NULL, 0);
}

gf_thread *gf_locks_next(const gf_locks *locks, gf_event_buffer *buffer)
{
    gf_placement *placement = locks->placement;
    gf_thread_set blocked = placement->blocked, movable = ~(blocked | placement->running);
    for (unsigned i = 0; i < GF_THREADS_MAX; i++)
        if (gf_thread_set_has(blocked, i) && locks->released[i])
            return &placement->threads[i];
    for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
        const gf_hold *hold = gf_thread_set_has(blocked, i)
                                  ? find_hold(locks, locks->waits[i].object, movable)
                                  : NULL;
        if (hold != NULL)
            return thread_of(locks, hold);
    }
    gf_thread_set deadlocked = find_deadlocked(locks, blocked);
    if (deadlocked == 0)
        return gf_placement_oldest_paused(placement);
    record_deadlock(locks, deadlocked, buffer);
    return NULL;
}
