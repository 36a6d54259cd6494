#include "harness/runtime/protocol/baton.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { EMPTY, GIVEN, AWAITED };

#define WEAK __attribute__((weak))
WEAK void AnnotateIgnoreWritesBegin(const char *file, int line); /* reads too */
WEAK void AnnotateIgnoreWritesEnd(const char *file, int line);
WEAK void AnnotateIgnoreSyncBegin(const char *file, int line);
WEAK void AnnotateIgnoreSyncEnd(const char *file, int line);
WEAK void __tsan_release(void *key);
WEAK void __tsan_acquire(void *key);

void gf_baton_give(gf_baton *baton)
{
    if (atomic_exchange(&baton->word, GIVEN) == AWAITED)
        syscall(SYS_futex, &baton->word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static bool take(gf_baton *baton, const struct timespec *limit)
{
    uint32_t seen = EMPTY;
    if (atomic_compare_exchange_strong(&baton->word, &seen, AWAITED) || seen == AWAITED)
        syscall(SYS_futex, &baton->word, FUTEX_WAIT, AWAITED, limit, NULL, 0);
    return atomic_exchange(&baton->word, EMPTY) == GIVEN;
}

void gf_baton_take(gf_baton *baton)
{
    while (!take(baton, NULL))
        continue;
}

bool gf_baton_take_within(gf_baton *baton, unsigned milliseconds)
{
    return take(baton, &(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L});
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

void gf_hide_accesses(void)
{
    if (AnnotateIgnoreWritesBegin != NULL)
        AnnotateIgnoreWritesBegin("", 0);
}

void gf_show_accesses(void)
{
    if (AnnotateIgnoreWritesEnd != NULL)
        AnnotateIgnoreWritesEnd("", 0);
}

void gf_hide_order(void)
{
    if (AnnotateIgnoreSyncBegin != NULL)
        AnnotateIgnoreSyncBegin("", 0);
}

void gf_show_order(void)
{
    if (AnnotateIgnoreSyncEnd != NULL)
        AnnotateIgnoreSyncEnd("", 0);
}

void gf_order_publish(void *key)
{
    if (__tsan_release != NULL)
        __tsan_release(key);
}

void gf_order_observe(void *key)
{
    if (__tsan_acquire != NULL)
        __tsan_acquire(key);
}
