/* Waiting and waking that ThreadSanitizer cannot see, and what it is told instead. A barrier that
 * it could see would order every two steps, and so hide every race. */
#ifndef GF_RUNTIME_PROTOCOL_BATON_H
#define GF_RUNTIME_PROTOCOL_BATON_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* One thread's permission to run. It starts zeroed, and may lie in shared memory. */
typedef struct gf_baton {
    _Atomic uint32_t word;
} gf_baton;

void gf_baton_give(gf_baton *baton);
void gf_baton_take(gf_baton *baton);
/* False if the time ran out, or a signal came. */
bool gf_baton_take_within(gf_baton *baton, unsigned milliseconds);

/* A mutex for a few instructions' work. It starts zeroed. */
typedef struct gf_spinlock {
    atomic_bool held;
} gf_spinlock;

void gf_spinlock_lock(gf_spinlock *spinlock);
void gf_spinlock_unlock(gf_spinlock *spinlock);

/* These do nothing in a program without ThreadSanitizer.
 *
 * It sees our calls of libc, though not our own loads and stores. Between `hide` and `show` the
 * thread's accesses, or the order that its files and sockets imply, go unnoticed. They nest. */
void gf_hide_accesses(void);
void gf_show_accesses(void);
void gf_hide_order(void);
void gf_show_order(void);
/* What came before a `publish` happens before what follows a later `observe` of the same key. */
void gf_order_publish(void *key);
void gf_order_observe(void *key);

#endif
