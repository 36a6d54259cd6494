#include "harness/runtime/c/hook_clock.h"

#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include "harness/runtime/c/hooked.h"
#include "harness/runtime/context.h"

#define DECLARE(name) __typeof__(name) __wrap_##name;
GF_HOOKED_CLOCKS(DECLARE)

enum { NANOSECONDS = 1000000000 };

/* Global, because a hook takes no context. */
static _Atomic time_t waited;

void gf_hook_advance_clocks(unsigned seconds)
{
    waited += seconds;
}

/* A moment before the real clock began has passed too. It is not 0, which disarms a timer. */
struct timespec gf_hook_real_time(const struct timespec *limit)
{
    time_t lead = waited;
    if (lead > 0 && limit->tv_sec <= lead)
        return (struct timespec){0, 1};
    return (struct timespec){limit->tv_sec - lead, limit->tv_nsec};
}

static time_t read_lead(void)
{
    gf_context_note_clock();
    return waited;
}

/* Negative clocks are the processor time of other threads and processes. */
static bool moves(clockid_t clock)
{
    return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

time_t __wrap_time(time_t *result)
{
    time_t now = time(NULL) + read_lead();
    if (result != NULL)
        *result = now;
    return now;
}

int __wrap_gettimeofday(struct timeval *now, void *zone)
{
    int status = gettimeofday(now, zone);
    if (status == 0 && now != NULL)
        now->tv_sec += read_lead();
    return status;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    int status = clock_gettime(clock, now);
    if (status == 0 && moves(clock))
        now->tv_sec += read_lead();
    return status;
}

int __wrap_timespec_get(struct timespec *now, int base)
{
    int status = timespec_get(now, base);
    if (status == TIME_UTC)
        now->tv_sec += read_lead();
    return status;
}

/* libstdc++'s now() is in the library, while the timed waits that take its result are inline. */
#define CHRONO(name, clock)                                                                        \
    int64_t __wrap_##name(void);                                                                   \
    int64_t __wrap_##name(void)                                                                    \
    {                                                                                              \
        struct timespec now = {0};                                                                 \
        __wrap_clock_gettime(clock, &now);                                                         \
        return (int64_t)now.tv_sec * NANOSECONDS + now.tv_nsec;                                    \
    }
GF_HOOKED_CHRONO(CHRONO)

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *limit,
                           struct timespec *left)
{
    bool absolute = flags & TIMER_ABSTIME && moves(clock);
    return clock_nanosleep(clock, flags, absolute ? GF_REAL_TIME(limit) : limit, left);
}

static struct itimerspec real_setting(struct itimerspec setting, bool absolute)
{
    if (absolute && (setting.it_value.tv_sec != 0 || setting.it_value.tv_nsec != 0))
        setting.it_value = gf_hook_real_time(&setting.it_value);
    return setting;
}

int __wrap_timerfd_settime(int timer, int flags, const struct itimerspec *setting,
                           struct itimerspec *former)
{
    struct itimerspec real = real_setting(*setting, flags & TFD_TIMER_ABSTIME);
    return timerfd_settime(timer, flags, &real, former);
}

int __wrap_timer_settime(timer_t timer, int flags, const struct itimerspec *setting,
                         struct itimerspec *former)
{
    struct itimerspec real = real_setting(*setting, flags & TIMER_ABSTIME);
    return timer_settime(timer, flags, &real, former);
}

int __wrap_sem_timedwait(sem_t *semaphore, const struct timespec *limit)
{
    struct timespec real = gf_hook_real_time(limit);
    return sem_timedwait(semaphore, &real);
}

int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *limit)
{
    struct timespec real = gf_hook_real_time(limit);
    return pthread_cond_clockwait(condition, mutex, clock, &real);
}

int __wrap_pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *limit)
{
    return pthread_timedjoin_np(thread, result, GF_REAL_TIME(limit));
}

int __wrap_mq_timedsend(mqd_t queue, const char *message, size_t size, unsigned priority,
                        const struct timespec *limit)
{
    struct timespec real = gf_hook_real_time(limit);
    return mq_timedsend(queue, message, size, priority, &real);
}

ssize_t __wrap_mq_timedreceive(mqd_t queue, char *message, size_t size, unsigned *priority,
                               const struct timespec *limit)
{
    struct timespec real = gf_hook_real_time(limit);
    return mq_timedreceive(queue, message, size, priority, &real);
}
