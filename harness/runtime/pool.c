#include "harness/runtime/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/model/scenario.h"
#include "harness/runtime/annotations.h"
#include "harness/runtime/protocol/sync.h"

typedef struct member {
    gf_pool *pool;
    pthread_t thread;
    pid_t id;
    bool started, ending;
    gf_semaphore woken;
} member;

struct gf_pool {
    gf_pool_work *work;
    void *context;
    int own_threads; /* what count_threads() gives while the target has none */
    member members[GF_THREADS_MAX];
};

gf_pool *gf_pool_new(gf_pool_work *work, void *context)
{
    gf_pool *pool = gf_alloc(1, sizeof *pool);
    pool->work = work;
    pool->context = context;
    return pool;
}

void gf_pool_free(gf_pool *pool)
{
    free(pool);
}

/* The process's threads, plus some constant. */
static int count_threads(void)
{
    struct stat folder = {0};
    gf_hide_accesses();
    stat("/proc/self/task", &folder);
    gf_show_accesses();
    return (int)folder.st_nlink;
}

void gf_pool_count_threads(gf_pool *pool)
{
    pool->own_threads = count_threads();
}

bool gf_pool_has_other_threads(const gf_pool *pool)
{
    return count_threads() != pool->own_threads;
}

static void *serve(void *argument)
{
    member *self = argument;
    gf_pool *pool = self->pool;
    self->id = gettid();
    gf_hide_accesses();
    for (gf_semaphore_wait(&self->woken); !self->ending; gf_semaphore_wait(&self->woken))
        while (pool->work(pool->context, (unsigned)(self - pool->members)))
            continue;
    gf_show_accesses();
    return NULL;
}

int gf_pool_start(gf_pool *pool, unsigned index)
{
    member *self = &pool->members[index];
    if (self->started)
        return 0;
    *self = (member){.pool = pool};
    int before = count_threads(); /* a sanitizer may start one of its own with the first */
    int failure = pthread_create(&self->thread, NULL, serve, self);
    self->started = failure == 0;
    pool->own_threads += count_threads() - before;
    return failure;
}

void gf_pool_end(gf_pool *pool, unsigned index)
{
    member *self = &pool->members[index];
    if (!self->started)
        return;
    self->ending = true;
    gf_semaphore_post(&self->woken);
    pthread_join(self->thread, NULL);
    /* The kernel counts it for a moment longer. */
    while (tgkill(getpid(), self->id, 0) == 0)
        sched_yield();
    pool->own_threads--;
    self->started = false;
}

void gf_pool_wake(gf_pool *pool, unsigned index)
{
    gf_semaphore_post(&pool->members[index].woken);
}

void gf_pool_sleep(gf_pool *pool, unsigned index)
{
    gf_semaphore_wait(&pool->members[index].woken);
}

pid_t gf_pool_thread_id(const gf_pool *pool, unsigned index)
{
    return pool->members[index].id;
}
