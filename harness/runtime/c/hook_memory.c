/* A point before each load and store of shared memory. The tail calls leave ThreadSanitizer the
 * target's return address. */
#include <errno.h>

#include "harness/runtime/c/hooked.h"
#include "harness/runtime/c/hooks.h"

enum { SPINS_MAX = 200 };

static void notice(const void *caller, const volatile void *address, size_t size,
                   gf_access_kind kind)
{
    if (gf_preempt_is_wanted() && gf_hook_is_shared(address))
        gf_hook_access(gf_hook_point(caller), address, size, kind);
}

/* A step that tries one atomic again and again is waiting for another. */
static void notice_atomic(const void *caller, const volatile void *address, size_t size,
                          gf_access_kind kind)
{
    static _Thread_local const volatile void *last;
    static _Thread_local unsigned spins;
    spins = address == last ? spins + 1 : 0;
    last = address;
    if (spins % SPINS_MAX == SPINS_MAX - 1 && gf_other_step_is_suspended()) {
        int cause = errno;
        gf_lock_blocked((gf_lock){gf_hook_object(address), .timed = true, .yields = true});
        errno = cause;
    }
    notice(caller, address, size, kind);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK(result, name, parameters, arguments, action)                                          \
    result name parameters;                                                                        \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters                                                                \
    {                                                                                              \
        if (gf_preempt_active)                                                                     \
            action;                                                                                \
        __attribute__((musttail)) return name arguments;                                           \
    }

#define ACCESS(name, size, kind)                                                                   \
    HOOK(void, name, (void *at), (at), notice(GF_CALLER, at, size, GF_ACCESS_##kind))

#define ATOMIC(name, bits, shape) shape(name, uint##bits##_t)
#define NOTICE(kind) notice_atomic(GF_CALLER, at, sizeof *at, GF_ACCESS_##kind)
#define LOAD(name, type) HOOK(type, name, (type * at, int order), (at, order), NOTICE(READ))
#define STORE(name, type)                                                                          \
    HOOK(void, name, (type * at, type value, int order), (at, value, order), NOTICE(WRITE))
#define UPDATE(name, type)                                                                         \
    HOOK(type, name, (type * at, type value, int order), (at, value, order), NOTICE(WRITE))
#define SWAP(name, type)                                                                           \
    HOOK(type, name, (type * at, type old, type value, int order, int failing),                    \
         (at, old, value, order, failing), NOTICE(WRITE))
/* NOLINTEND(bugprone-macro-parentheses) */

GF_HOOKED_ACCESSES(ACCESS)
GF_HOOKED_ATOMICS(ATOMIC)
