/* Random scenarios, made from the policy alone. */
#ifndef GF_FUZZ_GENERATOR_GENERATE_H
#define GF_FUZZ_GENERATOR_GENERATE_H

#include "base/clock.h"
#include "harness/model/scenario.h"

typedef struct gf_generator {
    const gf_policy *policy;
    gf_random *random;
    const gf_strings *constants; /* strings from the target's code; may be NULL */
} gf_generator;

/* Each fills an empty `scenario` with one that fits the policy. */
void gf_generate(const gf_generator *generator, gf_scenario *scenario);
/* Two to ten sessions with different grants or profiles, and only plain requests. */
void gf_generate_concurrent(const gf_generator *generator, gf_scenario *scenario);
/* Sessions whose opening, turns and closing are steps: by `turn`, a few or a crowd. It needs
 * `execute` or `offer`. */
void gf_generate_lives(const gf_generator *generator, gf_scenario *scenario, unsigned turn);
/* Two sessions whose grants have grown old together. It needs the same. */
void gf_generate_expiry(const gf_generator *generator, gf_scenario *scenario);

#endif
