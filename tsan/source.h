/* Where the search gets its scenarios: the corpus and the generator, in turns. */
#ifndef GF_SOURCE_H
#define GF_SOURCE_H

#include "harness/scenario/generate.h"

/* Set `generator`; the rest starts zeroed. */
typedef struct gf_source {
    gf_generator generator;
    gf_strings queued; /* files not yet taken */
    unsigned given;
} gf_source;

/* Adds the engine inputs in `folder`. */
void gf_source_list(gf_source *source, const char *folder);
void gf_source_clear(gf_source *source);
/* Fills an empty `scenario` with one that fits the policy and has no pause. */
void gf_source_next(gf_source *source, gf_scenario *scenario);

#endif
