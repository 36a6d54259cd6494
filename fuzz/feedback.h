/* What an engine calls as its target: runs an input, and turns the run into a coverage map. */
#ifndef GF_FUZZ_FEEDBACK_H
#define GF_FUZZ_FEEDBACK_H

#include "fuzz/queue.h"
#include "harness/search/search.h"

typedef struct gf_feedback {
    gf_search *search;
    const char *engine; /* its name, for the report */
    gf_queue queue;
    size_t size;   /* of the map: a cell that is always set, the model's states, the counters */
    uint8_t *seen; /* for each cell, the values that it has had */
    size_t kept;
} gf_feedback;

gf_feedback gf_feedback_make(gf_search *search, const char *engine);
void gf_feedback_clear(gf_feedback *feedback);
/* Starts an empty queue off with the seed scenarios, which need not wait for an engine to start.
 * The engine then finds what was kept, as if an earlier run had left it. */
void gf_feedback_seed(gf_feedback *feedback);
/* Fills the `size` cells of `map`, and adds the input to the queue if it did something new. */
void gf_feedback_run(gf_feedback *feedback, gf_bytes input, uint8_t *map);

#endif
