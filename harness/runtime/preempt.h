/* What a binding tells the scheduler, so that a step can be preempted: docs/schedules.md.
 *
 * Every function may be called from any thread, and with no executor. Only the thread that was
 * given a step can be paused; what other threads touch is put down to the step that is running. */
#ifndef GF_RUNTIME_PREEMPT_H
#define GF_RUNTIME_PREEMPT_H

#include "harness/runtime/lock.h"

/* The run has a pause or traces accesses. Global, since hooks test it at every load and store.
 * While it is false, only the gf_lock functions need be called. */
extern bool gf_preempt_active;

gf_tracing gf_preempt_tracing(void);
/* Whether the calling thread's points, or its accesses, are of any use just now. */
bool gf_preempt_is_wanted(void);

/* `key` tells sites apart, and is the same in every runner. With no `file` it is the offset of an
 * instruction in the target's library. `file` is as reports give it. */
gf_site gf_site_get(uint64_t key, const char *file, const char *function, unsigned line);

/* The step is at a place where it could be preempted. If this returns true, let go of any
 * interpreter lock and call the next, which returns when it is the step's turn again. */
bool gf_point_reach(gf_site site);
void gf_point_pause(void);

/* The step is about to read or write. The scheduler fills in the other fields of `access`.
 * `name` and `value` may be NULL, and are kept only at GF_TRACE_VALUES. */
void gf_access_note(gf_access access, const char *name, const char *value);
/* The same for a variable of the environment. */
void gf_access_variable(gf_access_kind kind, gf_site site, const char *name);

/* For a binding that does each step's work on one thread of its own, such as an event loop's. The
 * first, on the step's thread, gives what the second takes whenever that work goes on. What other
 * threads record is then put down to that step, even while several steps run freely. */
unsigned gf_step_identify(void);
void gf_step_serve(unsigned step);

/* False when the threads run as they will, and a lock should simply be taken. */
bool gf_lock_is_scheduled(void);
void gf_lock_taken(gf_lock lock);
/* Also for a signal or a post. */
void gf_lock_released(uint64_t object);
/* Whether another step has begun and not ended. */
bool gf_other_step_is_suspended(void);
/* Without any, only a step can end a wait. */
bool gf_target_has_threads(void);
/* The thread cannot go on. Call it with no interpreter lock. True: other steps have run, so try
 * again. False: the scheduler can do no more, so wait as the target would have. */
bool gf_lock_blocked(gf_lock lock);

typedef struct gf_link {
    unsigned step; /* as gf_step_identify() gave it */
    gf_site waits_at, taken_at;
} gf_link;

/* For a binding that follows its locks itself: each step waits for one that the next holds, and
 * the last for the first's. It ends the run. There are at most GF_WAITS_MAX. */
void gf_lock_deadlock(const gf_link *ring, size_t count);

#endif
