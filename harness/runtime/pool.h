/* The real threads that steps run on. Each sleeps until it is woken, and then calls `work`. */
#ifndef GF_RUNTIME_POOL_H
#define GF_RUNTIME_POOL_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct gf_pool gf_pool;

/* It is called with the thread's accesses hidden. If it returns true, it is called again at once.
 */
typedef bool gf_pool_work(void *context, unsigned index);

gf_pool *gf_pool_new(gf_pool_work *work, void *context);
/* No thread may be left. */
void gf_pool_free(gf_pool *pool);

/* Does nothing if the thread is there. Returns 0, or an error number. */
int gf_pool_start(gf_pool *pool, unsigned index);
/* The thread must not be at work. Does nothing if it is not there. */
void gf_pool_end(gf_pool *pool, unsigned index);
void gf_pool_wake(gf_pool *pool, unsigned index);
/* On that thread, in the middle of its work: returns when it is woken. */
void gf_pool_sleep(gf_pool *pool, unsigned index);
/* The kernel's number for a thread that has been woken. */
pid_t gf_pool_thread_id(const gf_pool *pool, unsigned index);

/* The threads that the process has now are not the target's. */
void gf_pool_count_threads(gf_pool *pool);
/* Whether any have come since that are not the pool's. */
bool gf_pool_has_other_threads(const gf_pool *pool);

#endif
