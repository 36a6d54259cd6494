/* A step's repetitions, which fill caches, wrap counters and empty pools. */
#ifndef GF_REPEAT_STEP_H
#define GF_REPEAT_STEP_H

#include "harness/model/document_values.h"

enum { GF_POOL_MAX = 18, GF_FRESH_NAME_SIZE = 16 };

/* The nearest to the step's `repeat` that the policy allows, while `open` sessions are. */
gf_repeat gf_repeat_fit(const gf_step *step, const gf_policy *policy, size_t open);
/* `object` is the step's. */
bool gf_repeat_read(gf_document_reader *in, const json_t *object, gf_step *step);
void gf_repeat_write(json_t *object, const gf_step *step);
void gf_repeat_describe(gf_text *text, const gf_step *step);

/* The tools that make the repetitions' lists differ. The n-th, from 1, adds those whose bit n has,
 * and if the bits run out and `invents` is set, the undeclared name "fresh" and n. */
typedef struct gf_fresh_pool {
    gf_bytes tools[GF_POOL_MAX];
    size_t count;
    bool invents;
} gf_fresh_pool;

gf_fresh_pool gf_repeat_pool(const gf_step *step, const gf_policy *policy);
/* Writes what the n-th adds into `names`, which has room for GF_POOL_MAX + 1, and returns how many.
 * An invented one lies in `spare`, of GF_FRESH_NAME_SIZE bytes. */
size_t gf_repeat_names(const gf_fresh_pool *pool, unsigned n, gf_bytes *names, char *spare);

#endif
