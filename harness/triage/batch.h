/* The scenarios that one runner has taken since it was forked. */
#ifndef GF_BATCH_H
#define GF_BATCH_H

#include "harness/triage/case.h"

/* It starts zeroed. They are kept encoded, which costs a run far less than a copy. */
typedef struct gf_batch {
    gf_text bytes;
    GF_ARRAY(size_t) ends;
    uint64_t seconds; /* that they have waited */
} gf_batch;

void gf_batch_add(gf_batch *batch, const gf_scenario *scenario);
/* Keeps its memory. */
void gf_batch_empty(gf_batch *batch);
void gf_batch_clear(gf_batch *batch);
gf_batch gf_batch_copy(const gf_batch *batch);

/* For the batch's last scenario, which does not fail alone: finds those before it that make it
 * fail, and puts their steps before its own, or failing that makes them its history. */
bool gf_batch_absorb(const gf_batch *batch, gf_case *subject);

#endif
