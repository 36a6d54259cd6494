/* What an engine calls as its target: runs an input, and turns the run into a coverage map. */
#ifndef GF_FUZZ_FEEDBACK_H
#define GF_FUZZ_FEEDBACK_H

#include "fuzz/guide/collisions.h"
#include "fuzz/guide/leads.h"
#include "fuzz/queue.h"
#include "harness/search/search.h"

typedef struct gf_feedback {
    gf_search *search;
    const char *engine; /* its name, for the report */
    gf_queue queue;
    size_t size;   /* of the map: a cell that is always set, the model's states, the counters */
    uint8_t *seen; /* for each cell, the values that it has had */
    size_t kept;
    uint64_t work; /* of all runs: gf_scenario_work() */
    /* The guide's, if there is one; NULL otherwise. */
    gf_leads *leads;
    gf_collisions *collisions; /* set only for a run that it is to take in */
    json_t *unprobed;          /* inputs that were kept, and whose comparisons are unknown */
} gf_feedback;

gf_feedback gf_feedback_make(gf_search *search, const char *engine);
void gf_feedback_clear(gf_feedback *feedback);
/* Starts an empty queue off with the seed scenarios, which need not wait for an engine to start.
 * The engine then finds what was kept, as if an earlier run had left it. */
void gf_feedback_seed(gf_feedback *feedback);
/* Fills the `size` cells of `map`, and adds the input to the queue if it did something new. */
void gf_feedback_run(gf_feedback *feedback, gf_bytes input, uint8_t *map);
/* The same for a scenario that fits and is not the engine's, which is told if it is kept. False if
 * it did not end well. */
bool gf_feedback_try(gf_feedback *feedback, const gf_scenario *scenario, bool compares,
                     uint8_t *map);

#endif
