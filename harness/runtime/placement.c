#include "harness/runtime/placement.h"

void gf_placement_reset(gf_placement *placement)
{
    for (unsigned i = 0; i < GF_THREADS_MAX; i++) {
        placement->threads[i].index = i;
        placement->threads[i].turn = -1;
    }
    for (unsigned i = 0; i < GF_SESSIONS_MAX; i++)
        placement->sessions[i].open = false;
}

static gf_thread_set with_member(gf_thread_set set, unsigned index, bool member)
{
    return (set & ~(1U << index)) | (gf_thread_set)member << index;
}

void gf_placement_set_state(gf_placement *placement, gf_thread *thread, gf_thread_state state)
{
    thread->state = state;
    placement->running = with_member(placement->running, thread->index, state == GF_THREAD_RUNNING);
    placement->paused = with_member(placement->paused, thread->index, state == GF_THREAD_PAUSED);
    placement->blocked = with_member(placement->blocked, thread->index, state == GF_THREAD_BLOCKED);
}

gf_thread *gf_placement_oldest_paused(gf_placement *placement)
{
    gf_thread *oldest = NULL;
    for (gf_thread_set left = placement->paused; left != 0; left &= left - 1) {
        gf_thread *thread = &placement->threads[__builtin_ctz(left)];
        if (oldest == NULL || thread->step < oldest->step)
            oldest = thread;
    }
    return oldest;
}
