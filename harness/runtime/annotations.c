#include "harness/runtime/annotations.h"

#include <stddef.h>

#define WEAK __attribute__((weak))
WEAK void AnnotateIgnoreWritesBegin(const char *file, int line); /* reads too */
WEAK void AnnotateIgnoreWritesEnd(const char *file, int line);
WEAK void AnnotateIgnoreSyncBegin(const char *file, int line);
WEAK void AnnotateIgnoreSyncEnd(const char *file, int line);
WEAK void __tsan_release(void *key);
WEAK void __tsan_acquire(void *key);

void gf_hide_accesses(void)
{
    if (AnnotateIgnoreWritesBegin != NULL)
        AnnotateIgnoreWritesBegin("", 0);
}

void gf_show_accesses(void)
{
    if (AnnotateIgnoreWritesEnd != NULL)
        AnnotateIgnoreWritesEnd("", 0);
}

void gf_hide_order(void)
{
    if (AnnotateIgnoreSyncBegin != NULL)
        AnnotateIgnoreSyncBegin("", 0);
}

void gf_show_order(void)
{
    if (AnnotateIgnoreSyncEnd != NULL)
        AnnotateIgnoreSyncEnd("", 0);
}

void gf_order_publish(void *key)
{
    if (__tsan_release != NULL)
        __tsan_release(key);
}

void gf_order_observe(void *key)
{
    if (__tsan_acquire != NULL)
        __tsan_acquire(key);
}
