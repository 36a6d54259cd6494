/* A lock is anything that can be waited for: a mutex, a condition, a semaphore. */
#ifndef GF_RUNTIME_LOCK_H
#define GF_RUNTIME_LOCK_H

#include "harness/model/access.h"

typedef struct gf_lock {
    uint64_t object;
    gf_site site;
    bool shared; /* taken for reading */
    bool timed;  /* the wait ends by itself, so it is no deadlock */
    bool yields; /* let other steps run, even if a thread of the target might end the wait */
} gf_lock;

#endif
