/* A gateway whose sessions pass their grant through one object on the heap. $GUARD says how they
 * keep out of each other's way: each way is right, but for "none" and "copy". */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "grantfence.h"

typedef struct desk {
    bool allowed[3];
} desk;

static const char *const tools[] = {"read", "write", "shell"};
static const char *guard;
static desk *shared;
static _Thread_local desk own;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_spinlock_t spinlock;
static mtx_t c11_mutex;
static cnd_t c11_freed;
static once_flag c11_once = ONCE_FLAG_INIT;
static sem_t semaphore;
static atomic_bool spinning;
static bool taken;
static int ticket[2];

static bool is(const char *name)
{
    return strcmp(guard, name) == 0;
}

static void make_desk(void)
{
    shared = calloc(1, sizeof *shared);
}

static void enter_c11(void)
{
    mtx_lock(&c11_mutex);
    while (taken)
        cnd_wait(&c11_freed, &c11_mutex);
    taken = true;
    mtx_unlock(&c11_mutex);
}

static void leave_c11(void)
{
    mtx_lock(&c11_mutex);
    taken = false;
    cnd_signal(&c11_freed);
    mtx_unlock(&c11_mutex);
}

static void enter(void)
{
    if (is("c11") || is("c11-thread"))
        enter_c11();
    if (is("clock"))
        pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &(struct timespec){.tv_sec = INT32_MAX});
    if (is("spinlock"))
        pthread_spin_lock(&spinlock);
    if (is("mutex") || is("thread") || is("condition"))
        pthread_mutex_lock(&mutex);
    if (is("rwlock"))
        pthread_rwlock_wrlock(&rwlock);
    if (is("semaphore"))
        sem_wait(&semaphore);
    while (is("spin") && atomic_exchange(&spinning, true))
        continue;
    if (is("pipe") && read(ticket[0], &(char){0}, 1) != 1)
        abort();
    if (is("condition")) {
        while (taken)
            pthread_cond_wait(&freed, &mutex);
        taken = true;
        pthread_mutex_unlock(&mutex);
    }
}

static void leave(void)
{
    if (is("c11") || is("c11-thread"))
        leave_c11();
    if (is("spinlock"))
        pthread_spin_unlock(&spinlock);
    if (is("condition")) {
        pthread_mutex_lock(&mutex);
        taken = false;
        pthread_cond_signal(&freed);
    }
    if (is("mutex") || is("thread") || is("condition") || is("clock"))
        pthread_mutex_unlock(&mutex);
    if (is("rwlock"))
        pthread_rwlock_unlock(&rwlock);
    if (is("semaphore"))
        sem_post(&semaphore);
    if (is("spin"))
        spinning = false;
    if (is("pipe") && write(ticket[1], "", 1) != 1)
        abort();
}

static void start(void)
{
    guard = getenv("GUARD");
    pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
    mtx_init(&c11_mutex, mtx_plain);
    cnd_init(&c11_freed);
    if (sem_init(&semaphore, 0, 1) != 0 || pipe(ticket) != 0 || write(ticket[1], "", 1) != 1)
        abort();
}

static void begin_turn(void *session)
{
    (void)session;
    if (is("turn"))
        pthread_mutex_lock(&mutex);
}

static void end_turn(void *session)
{
    (void)session;
    if (is("turn"))
        pthread_mutex_unlock(&mutex);
}

static int index_of(gf_bytes name)
{
    for (int i = 0; i < 3; i++)
        if (name.size == strlen(tools[i]) && memcmp(name.data, tools[i], name.size) == 0)
            return i;
    return -1;
}

static void *look_in(void *unused)
{
    enter();
    leave();
    return unused;
}

static int look_in_c11(void *unused)
{
    return look_in(unused) == NULL ? 7 : 0;
}

static void execute(void *session, gf_execution *execution)
{
    (void)session;
    desk wanted = {0};
    for (size_t i = 0; i < execution->grant.names.count; i++)
        if (index_of(execution->grant.names.items[i]) >= 0)
            wanted.allowed[index_of(execution->grant.names.items[i])] = true;
    pthread_t helper;
    if (is("thread") && pthread_create(&helper, NULL, look_in, NULL) == 0)
        pthread_join(helper, NULL);
    thrd_t c11_helper;
    int result = 7;
    if (is("c11-thread") && thrd_create(&c11_helper, look_in_c11, NULL) == thrd_success)
        thrd_join(c11_helper, &result);
    if (result != 7)
        abort();

    if (is("c11"))
        call_once(&c11_once, make_desk);
    else
        pthread_once(&once, make_desk);
    desk *current = is("local") ? &own : shared;
    enter();
    if (is("copy"))
        memcpy(current, &wanted, sizeof wanted);
    for (int i = 0; !is("copy") && i < 3; i++)
        current->allowed[i] = wanted.allowed[i];
    desk seen = *current;
    leave();

    for (const gf_request *request; (request = gf_request_next(execution)) != NULL;) {
        int tool = index_of(request->tool);
        if (tool >= 0 && seen.allowed[tool])
            gf_record_call(tools[tool], request->arguments, NULL);
        gf_record_reply(request);
    }
}

const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    .policy = GF_JSON({"tools" : [ "read", "write", "shell" ]}),
    .start = start,
    .begin_turn = begin_turn,
    .end_turn = end_turn,
    .execute = execute,
};
