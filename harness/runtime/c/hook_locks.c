/* A step that would wait for a lock tells the scheduler instead, which lets the holder run. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <threads.h>
#include <time.h>

#include "base/memory.h"
#include "harness/runtime/c/hook_clock.h"
#include "harness/runtime/c/hooked.h"
#include "harness/runtime/c/hooks.h"

#define DECLARE(name) __typeof__(name) __wrap_##name;
GF_HOOKED_LOCKS(DECLARE)

static gf_lock begin(const void *caller, const volatile void *object)
{
    gf_hook_enter(caller);
    return (gf_lock){gf_hook_object(object), .site = gf_hook_point(caller)};
}

static int finish(gf_lock lock, int status)
{
    if (status == 0 || status == EOWNERDEAD)
        gf_lock_taken(lock);
    gf_hook_leave();
    return status;
}

static bool may_retry(gf_lock lock)
{
    int cause = errno;
    bool retry = gf_lock_blocked(lock);
    errno = cause;
    return retry;
}

/* ThreadSanitizer does not know the waits that name their clock, so they become plain ones. */
static struct timespec by_real_time(clockid_t clock, const struct timespec *given)
{
    enum { SECOND = 1000000000 };
    struct timespec now, real, limit = gf_hook_real_time(given);
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &real);
    long part = limit.tv_nsec - now.tv_nsec + real.tv_nsec + SECOND;
    time_t left = limit.tv_sec - now.tv_sec;
    left = left < INT32_MAX ? left : INT32_MAX;
    return (struct timespec){real.tv_sec + left + part / SECOND - 1, part % SECOND};
}

#define ACQUIRE(caller, is_shared, is_timed, attempt, wait)                                        \
    gf_lock lock = begin(caller, object);                                                          \
    lock.shared = (is_shared);                                                                     \
    lock.timed = (is_timed);                                                                       \
    int status = EBUSY;                                                                            \
    while (gf_lock_is_scheduled() && (status = attempt(object)) == EBUSY && may_retry(lock))       \
        continue;                                                                                  \
    return finish(lock, status == EBUSY ? (wait) : status)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PLAIN(type, name, attempt, is_shared)                                                      \
    int __wrap_##name(type *object)                                                                \
    {                                                                                              \
        ACQUIRE(GF_CALLER, is_shared, false, attempt, name(object));                               \
    }                                                                                              \
    int __wrap_##attempt(type *object)                                                             \
    {                                                                                              \
        gf_lock lock = begin(GF_CALLER, object);                                                   \
        lock.shared = (is_shared);                                                                 \
        return finish(lock, attempt(object));                                                      \
    }

#define TIMED(type, name, clocked, attempt, is_shared)                                             \
    int __wrap_##name(type *object, const struct timespec *limit)                                  \
    {                                                                                              \
        struct timespec real = gf_hook_real_time(limit);                                           \
        ACQUIRE(GF_CALLER, is_shared, true, attempt, name(object, &real));                         \
    }                                                                                              \
    int __wrap_##clocked(type *object, clockid_t clock, const struct timespec *limit)              \
    {                                                                                              \
        struct timespec real = by_real_time(clock, limit);                                         \
        ACQUIRE(GF_CALLER, is_shared, true, attempt, name(object, &real));                         \
    }

#define RELEASE(type, name)                                                                        \
    int __wrap_##name(type *object)                                                                \
    {                                                                                              \
        gf_hook_enter(GF_CALLER);                                                                  \
        int status = name(object);                                                                 \
        if (status == 0)                                                                           \
            gf_lock_released(gf_hook_object(object));                                              \
        gf_hook_leave();                                                                           \
        return status;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

PLAIN(pthread_mutex_t, pthread_mutex_lock, pthread_mutex_trylock, false)
PLAIN(pthread_rwlock_t, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, true)
PLAIN(pthread_rwlock_t, pthread_rwlock_wrlock, pthread_rwlock_trywrlock, false)
PLAIN(pthread_spinlock_t, pthread_spin_lock, pthread_spin_trylock, false)
TIMED(pthread_mutex_t, pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_trylock,
      false)
TIMED(pthread_rwlock_t, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock,
      pthread_rwlock_tryrdlock, true)
TIMED(pthread_rwlock_t, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock,
      pthread_rwlock_trywrlock, false)
RELEASE(pthread_mutex_t, pthread_mutex_unlock)
RELEASE(pthread_rwlock_t, pthread_rwlock_unlock)
RELEASE(pthread_spinlock_t, pthread_spin_unlock)
RELEASE(pthread_cond_t, pthread_cond_signal)
RELEASE(pthread_cond_t, pthread_cond_broadcast)
RELEASE(sem_t, sem_post)

/* With another step to let run, the wait is ours and ends at the signal. Otherwise it is real. */
static int await(const void *caller, pthread_cond_t *condition, pthread_mutex_t *object,
                 const struct timespec *limit)
{
    gf_lock lock = begin(caller, object);
    gf_lock signal = {gf_hook_object(condition), lock.site, .timed = limit != NULL};
    int status = 0;
    limit = GF_REAL_TIME(limit);
    if (!gf_other_step_is_suspended() || gf_target_has_threads()) {
        gf_lock_released(lock.object);
        status = limit ? pthread_cond_timedwait(condition, object, limit)
                       : pthread_cond_wait(condition, object);
    } else if ((status = pthread_mutex_unlock(object)) == 0) {
        gf_lock_released(lock.object);
        may_retry(signal);
        while ((status = pthread_mutex_trylock(object)) == EBUSY && may_retry(lock))
            continue;
        status = status == EBUSY ? pthread_mutex_lock(object) : status;
    }
    finish(lock, status == ETIMEDOUT ? 0 : status);
    return status;
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return await(GF_CALLER, condition, mutex, NULL);
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *limit)
{
    return await(GF_CALLER, condition, mutex, limit);
}

int __wrap_sem_wait(sem_t *object)
{
    gf_lock lock = begin(GF_CALLER, object);
    int cause = errno, status = -1;
    while (gf_other_step_is_suspended() && (status = sem_trywait(object)) != 0 && may_retry(lock))
        continue;
    errno = cause;
    status = status == 0 ? 0 : sem_wait(object);
    gf_hook_leave();
    return status;
}

int __wrap_sem_clockwait(sem_t *object, clockid_t clock, const struct timespec *limit)
{
    struct timespec real = by_real_time(clock, limit);
    return sem_timedwait(object, &real);
}

int __wrap_pthread_once(pthread_once_t *control, void (*function)(void))
{
    gf_hook_forbid_pauses(+1);
    int status = pthread_once(control, function);
    gf_hook_forbid_pauses(-1);
    return status;
}

/* C11's threads. glibc makes them of POSIX's, by calls that neither we nor ThreadSanitizer see. */
#define MUTEX(mutex) ((pthread_mutex_t *)(mutex))
#define CONDITION(condition) ((pthread_cond_t *)(condition))

static int as_c11(int status)
{
    return status == 0           ? thrd_success
           : status == EBUSY     ? thrd_busy
           : status == ETIMEDOUT ? thrd_timedout
                                 : thrd_error;
}

static int take(const void *caller, pthread_mutex_t *object, const struct timespec *limit)
{
    limit = GF_REAL_TIME(limit);
    ACQUIRE(caller, false, limit != NULL, pthread_mutex_trylock,
            limit ? pthread_mutex_timedlock(object, limit) : pthread_mutex_lock(object));
}

int __wrap_mtx_init(mtx_t *mutex, int type)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (type & mtx_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    return as_c11(pthread_mutex_init(MUTEX(mutex), &attributes));
}

void __wrap_mtx_destroy(mtx_t *mutex)
{
    pthread_mutex_destroy(MUTEX(mutex));
}

int __wrap_mtx_trylock(mtx_t *mutex)
{
    gf_lock lock = begin(GF_CALLER, mutex);
    return as_c11(finish(lock, pthread_mutex_trylock(MUTEX(mutex))));
}

#define C11(name, parameters, call)                                                                \
    int __wrap_##name parameters                                                                   \
    {                                                                                              \
        return as_c11(call);                                                                       \
    }

/* clang-format off */
C11(mtx_lock, (mtx_t *mutex), take(GF_CALLER, MUTEX(mutex), NULL))
C11(mtx_timedlock, (mtx_t *mutex, const struct timespec *limit),
    take(GF_CALLER, MUTEX(mutex), limit))
C11(mtx_unlock, (mtx_t *mutex), __wrap_pthread_mutex_unlock(MUTEX(mutex)))
C11(cnd_wait, (cnd_t *condition, mtx_t *mutex),
    await(GF_CALLER, CONDITION(condition), MUTEX(mutex), NULL))
C11(cnd_timedwait, (cnd_t *condition, mtx_t *mutex, const struct timespec *limit),
    await(GF_CALLER, CONDITION(condition), MUTEX(mutex), limit))
C11(cnd_signal, (cnd_t *condition), __wrap_pthread_cond_signal(CONDITION(condition)))
C11(cnd_broadcast, (cnd_t *condition), __wrap_pthread_cond_broadcast(CONDITION(condition)))
C11(thrd_detach, (thrd_t thread), pthread_detach(thread))

void __wrap_call_once(once_flag *flag, void (*function)(void))
/* clang-format on */
{
    __wrap_pthread_once((pthread_once_t *)flag, function);
}

typedef struct errand {
    thrd_start_t function;
    void *argument;
} errand;

/* Its result is a number in a pointer, as that of thrd_exit() is. */
static void *run_errand(void *context)
{
    errand own = *(errand *)context;
    free(context);
    return (void *)(intptr_t)own.function(own.argument); /* NOLINT(performance-no-int-to-ptr) */
}

int __wrap_thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    errand *own = gf_alloc(1, sizeof *own);
    *own = (errand){function, argument};
    int status = pthread_create(thread, NULL, run_errand, own);
    if (status != 0)
        free(own);
    return as_c11(status);
}

int __wrap_thrd_join(thrd_t thread, int *result)
{
    void *value = NULL;
    int status = pthread_join(thread, &value);
    if (result != NULL)
        *result = (int)(intptr_t)value;
    return as_c11(status);
}
