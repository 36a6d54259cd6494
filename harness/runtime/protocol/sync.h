/* Waiting, waking and locking that ThreadSanitizer cannot see. A barrier that it could see would
 * order every two steps, and so hide every race. */
#ifndef GF_RUNTIME_PROTOCOL_SYNC_H
#define GF_RUNTIME_PROTOCOL_SYNC_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A binary semaphore with one waiter. It starts zeroed, and may lie in shared memory. */
typedef struct gf_semaphore {
    _Atomic uint32_t word;
} gf_semaphore;

void gf_semaphore_post(gf_semaphore *semaphore);
void gf_semaphore_wait(gf_semaphore *semaphore);
/* False if the time ran out, or a signal came. */
bool gf_semaphore_wait_for(gf_semaphore *semaphore, unsigned milliseconds);

/* A mutex for a few instructions' work. It starts zeroed. */
typedef struct gf_spinlock {
    atomic_bool held;
} gf_spinlock;

void gf_spinlock_lock(gf_spinlock *spinlock);
void gf_spinlock_unlock(gf_spinlock *spinlock);

#endif
