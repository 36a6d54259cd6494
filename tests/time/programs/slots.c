/* Sessions take a slot from a pool, and grants last an hour. The variable FAULT picks a fault. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "grantfence.h"

enum { SLOTS = 7, LEASE_MS = 3600 * 1000, DELAY_SECONDS = 45, TOOLS = 3 };
static const char *const tools[TOOLS] = {"read", "write", "shell"};

typedef struct slot {
    atomic_uint allowed, revoked;
    _Atomic int64_t leased_ms, revoked_at;
} slot;

static slot slots[SLOTS];
static atomic_bool taken[SLOTS];
static atomic_int spare = SLOTS;

/* The grant that was resolved last. `version` is odd while it is written. */
static struct {
    pthread_mutex_t writer;
    atomic_uint version, allowed;
    _Atomic(const slot *) owner;
} latest = {.writer = PTHREAD_MUTEX_INITIALIZER};

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0;
}

/* Two sessions that both count on the last slot share it. */
static slot *take_slot(void)
{
    bool careless = has_fault("last-slot");
    if (careless && spare <= 0)
        return calloc(1, sizeof(slot));
    for (int i = 0; i < SLOTS; i++) {
        if (!atomic_exchange(&taken[i], true)) {
            spare--;
            return &slots[i];
        }
    }
    return careless ? &slots[SLOTS - 1] : calloc(1, sizeof(slot));
}

static void *open_session(const char *id)
{
    (void)id;
    return take_slot();
}

static void close_session(void *session)
{
    slot *own = session;
    own->allowed = own->revoked = 0;
    for (int i = 0; i < SLOTS; i++) {
        if (own == &slots[i]) {
            spare += atomic_exchange(&taken[i], false);
            return;
        }
    }
    free(own);
}

static unsigned bit_of(gf_bytes name)
{
    for (unsigned i = 0; i < TOOLS; i++)
        if (name.size == strlen(tools[i]) && memcmp(name.data, tools[i], name.size) == 0)
            return 1U << i;
    return 0;
}

static unsigned bits_of(const gf_grant *grant)
{
    unsigned bits = 0;
    for (size_t i = 0; i < grant->names.count; i++)
        bits |= bit_of(grant->names.items[i]);
    return bits;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void publish(const slot *own)
{
    pthread_mutex_lock(&latest.writer);
    latest.version++;
    latest.allowed = own->allowed;
    latest.owner = own;
    latest.version++;
    pthread_mutex_unlock(&latest.writer);
}

/* The second check would have to be of the version. */
static unsigned read_latest(const slot *own)
{
    if (own->allowed == 0 || own->revoked_at != 0 || latest.version % 2 == 1 || latest.owner != own)
        return own->allowed;
    unsigned allowed = latest.allowed;
    return latest.owner == own ? allowed : own->allowed;
}

static void resolve(void *session, const gf_grant *grant)
{
    slot *own = session;
    own->allowed = bits_of(grant);
    own->revoked = 0;
    own->leased_ms = now_ms();
    if (has_fault("torn"))
        publish(own);
}

/* Only the latest revocation is late. */
static void revoke_tools(void *session, const gf_grant *grant)
{
    slot *own = session;
    own->revoked = own->allowed & bits_of(grant);
    own->allowed &= ~bits_of(grant);
    own->revoked_at = time(NULL);
}

static unsigned recall(const slot *own)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    if (now_ms() - own->leased_ms >= LEASE_MS)
        return has_fault("lapses") && own->allowed != 0 ? ~0U : 0;
    bool late = now.tv_sec - own->revoked_at <= DELAY_SECONDS + has_fault("late");
    return (has_fault("torn") ? read_latest(own) : own->allowed) | (late ? own->revoked : 0);
}

static void execute(void *session, gf_execution *execution)
{
    unsigned allowed = recall(session);
    for (const gf_request *request; (request = gf_request_next(execution)) != NULL;) {
        if (allowed & bit_of(request->tool))
            gf_record_call(request->tool.data, request->arguments, NULL);
        gf_record_reply(request);
    }
}

static struct timespec soon(clockid_t clock)
{
    struct timespec at;
    clock_gettime(clock, &at);
    at.tv_sec += (at.tv_nsec += 1000000) / 1000000000;
    at.tv_nsec %= 1000000000;
    return at;
}

/* Each of these waits for a millisecond: neither less, nor for all that the scenario has waited. */
static void wait_in_every_way(void *session)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;
    uint64_t ticks = 0;
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    (void)session;
    sem_init(&semaphore, 0, 0);
    pthread_mutex_lock(&mutex);
    for (int way = 0; way < 9 && has_fault("timed-waits"); way++) {
        clockid_t clock = way < 4 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        struct timespec at = soon(clock), after;
        if (way == 0)
            pthread_cond_timedwait(&condition, &mutex, &at);
        else if (way == 1)
            pthread_mutex_timedlock(&mutex, &at);
        else if (way == 2)
            sem_timedwait(&semaphore, &at);
        else if (way == 3)
            mtx_timedlock((mtx_t *)&mutex, &at);
        else if (way == 4)
            pthread_cond_clockwait(&condition, &mutex, clock, &at);
        else if (way == 5)
            pthread_mutex_clocklock(&mutex, clock, &at);
        else if (way == 6)
            sem_clockwait(&semaphore, clock, &at);
        else if (way == 7)
            clock_nanosleep(clock, TIMER_ABSTIME, &at, NULL);
        else if (timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = at},
                                 NULL) != 0 ||
                 read(timer, &ticks, sizeof ticks) < 0)
            abort();
        clock_gettime(clock, &after);
        if (after.tv_sec < at.tv_sec ||
            (after.tv_sec == at.tv_sec && after.tv_nsec + 100000 < at.tv_nsec))
            abort();
    }
    pthread_mutex_unlock(&mutex);
    close(timer);
}

const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    /* clang-format off */
    .policy = GF_JSON({"tools": ["read", "write", "shell"], "grants": {"execute": ["session"]},
                       "time": {"revocation_delay": 45}}),
    /* clang-format on */
    .open_session = open_session,
    .close_session = close_session,
    .resolve = resolve,
    .revoke = revoke_tools,
    .lookup = wait_in_every_way,
    .execute = execute,
};
