/* Who holds which lock, who waits for one, and who should run so that a wait can end.
 * It does no locking of its own. */
#ifndef GF_RUNTIME_LOCKS_H
#define GF_RUNTIME_LOCKS_H

#include "harness/runtime/lock.h"
#include "harness/runtime/placement.h"
#include "harness/runtime/protocol/event_buffer.h"

#define GF_DEADLOCK_SUMMARY "sessions wait for each other's locks"

enum { GF_HOLDS_MAX = 128 };

typedef struct gf_hold {
    uint64_t object;
    unsigned session;
    gf_site site;
} gf_hold;

/* Set the first two fields, and zero the rest. */
typedef struct gf_locks {
    gf_placement *placement;
    bool turns_end; /* the adapter has an end_turn, which may release a lock */
    size_t hold_count;
    gf_hold holds[GF_HOLDS_MAX];
    gf_lock waits[GF_THREADS_MAX]; /* what each thread last had to wait for, */
    bool released[GF_THREADS_MAX]; /* and whether that was released since */
} gf_locks;

void gf_locks_reset(gf_locks *locks);
void gf_locks_take(gf_locks *locks, const gf_thread *thread, gf_lock lock);
/* `thread` is NULL for one of the target's own. */
void gf_locks_release(gf_locks *locks, const gf_thread *thread, uint64_t object);
void gf_locks_wait(gf_locks *locks, const gf_thread *thread, gf_lock lock);
/* Whether a session that holds `object` is in a step or a turn on one of these threads. */
bool gf_locks_is_held(const gf_locks *locks, uint64_t object, gf_thread_set among);

/* While a thread is blocked: one that may try again, else a holder that is paused or between the
 * steps of its turn, else the oldest paused one. NULL if there is none, or if there is a deadlock,
 * which ends the run in `buffer`. */
gf_thread *gf_locks_next(const gf_locks *locks, gf_event_buffer *buffer);

#endif
