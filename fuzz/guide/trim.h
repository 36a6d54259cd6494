/* Cuts a scenario down to what it takes to reach something, which its last step then does. */
#ifndef GF_TRIM_H
#define GF_TRIM_H

#include "fuzz/generator/generate.h"

typedef struct gf_trimmer {
    const gf_generator *generator;
    bool (*reaches)(void *context, const gf_scenario *scenario);
    void *context;
    unsigned runs_left;
} gf_trimmer;

void gf_trim(gf_trimmer *trimmer, gf_scenario *scenario);

#endif
