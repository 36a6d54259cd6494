#include "harness/runtime/protocol/sync.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { EMPTY, POSTED, AWAITED };

void gf_semaphore_post(gf_semaphore *semaphore)
{
    if (atomic_exchange(&semaphore->word, POSTED) == AWAITED)
        syscall(SYS_futex, &semaphore->word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static bool try_wait(gf_semaphore *semaphore, const struct timespec *limit)
{
    uint32_t seen = EMPTY;
    if (atomic_compare_exchange_strong(&semaphore->word, &seen, AWAITED) || seen == AWAITED)
        syscall(SYS_futex, &semaphore->word, FUTEX_WAIT, AWAITED, limit, NULL, 0);
    return atomic_exchange(&semaphore->word, EMPTY) == POSTED;
}

void gf_semaphore_wait(gf_semaphore *semaphore)
{
    while (!try_wait(semaphore, NULL))
        continue;
}

bool gf_semaphore_wait_for(gf_semaphore *semaphore, unsigned milliseconds)
{
    return try_wait(semaphore,
                    &(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L});
}

void gf_spinlock_lock(gf_spinlock *spinlock)
{
    while (atomic_exchange_explicit(&spinlock->held, true, memory_order_acquire))
        sched_yield();
}

void gf_spinlock_unlock(gf_spinlock *spinlock)
{
    atomic_store_explicit(&spinlock->held, false, memory_order_release);
}
