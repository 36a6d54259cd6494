/* C++ lets one thread make a function's static variable while others wait, out of the scheduler's
 * sight. The calls go on to ThreadSanitizer's own, which know that this orders the threads. */
#include "harness/runtime/c/hooked.h"
#include "harness/runtime/c/hooks.h"

int __cxa_guard_acquire(void *guard);
void __cxa_guard_release(void *guard);
void __cxa_guard_abort(void *guard);

#define DECLARE(name) __typeof__(name) __wrap_##name;
GF_HOOKED_GUARDS(DECLARE)

int __wrap___cxa_guard_acquire(void *guard)
{
    int first = __cxa_guard_acquire(guard);
    gf_hook_forbid_pauses(first != 0);
    return first;
}

void __wrap___cxa_guard_release(void *guard)
{
    __cxa_guard_release(guard);
    gf_hook_forbid_pauses(-1);
}

void __wrap___cxa_guard_abort(void *guard)
{
    __cxa_guard_abort(guard);
    gf_hook_forbid_pauses(-1);
}
