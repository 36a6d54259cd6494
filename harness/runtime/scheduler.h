/* Runs the planner's actions on the pool, one thread at a time. A thread that stops finds out who
 * is next, and wakes that one.
 *
 * When the planner knows no way on, or a step waits for something that the scheduler cannot see,
 * the threads run freely: every step that has begun runs to its end, and after the last the
 * schedule goes on. So no pause can make a target hang. */
#ifndef GF_RUNTIME_SCHEDULER_H
#define GF_RUNTIME_SCHEDULER_H

#include "harness/runtime/lock.h"
#include "harness/runtime/placement.h"
#include "harness/runtime/protocol/event_buffer.h"
#include "harness/runtime/protocol/options.h"

typedef struct gf_scheduler gf_scheduler;

/* Does the thread's action, on that thread. */
typedef void gf_scheduler_action(void *context, const gf_thread *thread);

/* Starts no thread. */
gf_scheduler *gf_scheduler_new(const gf_target *adapter, gf_event_buffer *buffer,
                               gf_scheduler_action *perform, void *context);
void gf_scheduler_free(gf_scheduler *scheduler);
/* Once, in the process that runs scenarios, before the target can have started a thread. */
void gf_scheduler_start(gf_scheduler *scheduler);

/* So that the next scenario gets new ones. */
void gf_scheduler_end_threads(gf_scheduler *scheduler);
/* Starts the threads that the scenario needs. A failure ends the run in the buffer. */
void gf_scheduler_prepare(gf_scheduler *scheduler, const gf_scenario *scenario,
                          gf_run_options options);
/* Returns when that scenario is over. */
void gf_scheduler_run(gf_scheduler *scheduler);

/* NULL on a thread that is not the pool's. */
gf_thread *gf_thread_current(void);

/* These may be called from any thread. What they return may be out of date at once. */
const gf_placement *gf_scheduler_placement(const gf_scheduler *scheduler);
/* The thread that was woken last; NULL between scenarios. */
const gf_thread *gf_scheduler_last_woken(const gf_scheduler *scheduler);
bool gf_scheduler_runs_freely(const gf_scheduler *scheduler);
bool gf_scheduler_sees_other_threads(const gf_scheduler *scheduler);

/* Lets others run, unless all run freely. Returns whether the lock that the calling thread waited
 * for has been released. Only for a thread of the pool. */
bool gf_scheduler_suspend(gf_scheduler *scheduler, gf_thread_state state);

/* The first is only for a thread of the pool. The last returns whether suspending the calling
 * thread could end its wait. */
void gf_scheduler_lock_taken(gf_scheduler *scheduler, gf_lock lock);
void gf_scheduler_lock_released(gf_scheduler *scheduler, uint64_t object);
bool gf_scheduler_lock_blocked(gf_scheduler *scheduler, gf_lock lock);

#endif
