/* A step that would wait for a lock tells the scheduler instead, which lets the holder run. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "harness/preempt/hooked.h"
#include "harness/preempt/hooks.h"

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

#define ACQUIRE(is_shared, is_timed, attempt, wait)                                                \
    gf_lock lock = begin(GF_CALLER, object);                                                       \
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
        ACQUIRE(is_shared, false, attempt, name(object));                                          \
    }                                                                                              \
    int __wrap_##attempt(type *object)                                                             \
    {                                                                                              \
        gf_lock lock = begin(GF_CALLER, object);                                                   \
        lock.shared = (is_shared);                                                                 \
        return finish(lock, attempt(object));                                                      \
    }

#define TIMED(type, name, attempt, is_shared)                                                      \
    int __wrap_##name(type *object, const struct timespec *limit)                                  \
    {                                                                                              \
        ACQUIRE(is_shared, true, attempt, name(object, limit));                                    \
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
TIMED(pthread_mutex_t, pthread_mutex_timedlock, pthread_mutex_trylock, false)
TIMED(pthread_rwlock_t, pthread_rwlock_timedrdlock, pthread_rwlock_tryrdlock, true)
TIMED(pthread_rwlock_t, pthread_rwlock_timedwrlock, pthread_rwlock_trywrlock, false)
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
    if (!gf_lock_has_company() || gf_target_has_threads()) {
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
    while (gf_lock_has_company() && (status = sem_trywait(object)) != 0 && may_retry(lock))
        continue;
    errno = cause;
    status = status == 0 ? 0 : sem_wait(object);
    gf_hook_leave();
    return status;
}

int __wrap_pthread_once(pthread_once_t *control, void (*function)(void))
{
    gf_hook_shield(+1);
    int status = pthread_once(control, function);
    gf_hook_shield(-1);
    return status;
}
