/* What the hooks in a C target's host share. */
#ifndef GF_RUNTIME_C_HOOKS_H
#define GF_RUNTIME_C_HOOKS_H

#include <stddef.h>

#include "harness/runtime/preempt.h"

#define GF_CALLER __builtin_return_address(0)

/* Tells the hooks where the target is: `symbol` lies in its library. */
void gf_hooks_bind(const void *symbol);

/* What stands for `address` in an access trace. */
uint64_t gf_hook_object(const volatile void *address);
/* Whether another session could write there: it is neither this thread's stack nor a constant. */
bool gf_hook_is_shared(const volatile void *address);
/* A point at the call that returns to `caller`. Returns its site, or 0 if none is wanted. */
gf_site gf_hook_point(const void *caller);
void gf_hook_access(gf_site site, const volatile void *address, size_t size, gf_access_kind kind);
/* From +1 to -1, the thread is not paused: others would wait for it out of our sight. */
void gf_hook_forbid_pauses(int change);

/* Around a call of libc, so that ThreadSanitizer's stacks keep the target's line. */
void gf_hook_enter(const void *caller);
void gf_hook_leave(void);

/* The "race" variant calls this at the start of each block. */
void __sanitizer_cov_trace_pc(void);

#endif
