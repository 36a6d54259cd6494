#include "scan/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Past this, more threads cost memory and wait for each other's locks. */
enum { MAX_DEFAULT_THREADS = 8 };

typedef struct loop {
    size_t count;
    gf_piece *piece;
    void *context;
    atomic_size_t next_index, next_thread;
} loop;

static void *work(void *argument)
{
    loop *shared = argument;
    size_t thread = shared->next_thread++;
    for (size_t index = 0; (index = shared->next_index++) < shared->count;)
        shared->piece(shared->context, index, thread);
    return NULL;
}

static size_t thread_count(size_t jobs)
{
    cpu_set_t cores;
    if (jobs > 0)
        return jobs < GF_MAX_THREADS ? jobs : GF_MAX_THREADS;
    size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MAX_DEFAULT_THREADS ? count : MAX_DEFAULT_THREADS;
}

void gf_parallel_for(size_t count, size_t jobs, gf_piece *piece, void *context)
{
    loop shared = {.count = count, .piece = piece, .context = context};
    pthread_t threads[GF_MAX_THREADS];
    size_t started = 0, wanted = thread_count(jobs);
    while (started + 1 < wanted && started + 1 < count &&
           pthread_create(&threads[started], NULL, work, &shared) == 0)
        started++;
    work(&shared);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
