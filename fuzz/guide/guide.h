/* The search's own share of the runs, beside the engine's. It follows up rare code and comparisons,
 * and tries long histories: docs/fuzzing.md. What it finds goes to the engine through the queue. */
#ifndef GF_GUIDE_H
#define GF_GUIDE_H

#include "fuzz/feedback.h"
#include "fuzz/generator/generate.h"

enum { GF_GUIDE_TASKS = 5 };

typedef struct gf_guide {
    gf_feedback feedback;
    gf_random random;
    gf_collisions *collisions;
    uint8_t *map;
    double spent[GF_GUIDE_TASKS]; /* by the engine, and on each of our tasks */
    size_t stored; /* of the queue's inputs, which run before any of ours: those still to come */
} gf_guide;

/* Runs the seed scenarios too, if the queue is empty. */
void gf_guide_start(gf_guide *guide, gf_search *search, const char *engine);
void gf_guide_clear(gf_guide *guide);
/* Runs the engine's input as gf_feedback_run() does, and then as many of its own as are due. */
void gf_guide_run(gf_guide *guide, gf_bytes input, uint8_t *map);

#endif
