/* Where the search for schedules gets its scenarios: the corpus and the generator, in turns. */
#ifndef GF_FUZZ_CONCURRENT_H
#define GF_FUZZ_CONCURRENT_H

#include "fuzz/generator/generate.h"

/* Set `generator`; the rest starts zeroed. */
typedef struct gf_concurrent_source {
    gf_generator generator;
    gf_strings queued; /* files not yet taken */
    unsigned given, lives;
} gf_concurrent_source;

/* Adds the engine inputs in `folder`. */
void gf_concurrent_list(gf_concurrent_source *source, const char *folder);
void gf_concurrent_clear(gf_concurrent_source *source);
/* Fills an empty `scenario` with one that fits the policy and has no pause. */
void gf_concurrent_next(gf_concurrent_source *source, gf_scenario *scenario);

#endif
