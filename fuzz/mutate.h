/* Changes to a scenario that respect its structure. Fit the result before running it. */
#ifndef GF_MUTATE_H
#define GF_MUTATE_H

#include "fuzz/generator/generate.h"

/* Makes one small change to a scenario that fits the policy and has a step. */
void gf_mutate(const gf_generator *generator, gf_scenario *scenario);
/* The same, at one step. */
void gf_mutate_at(const gf_generator *generator, gf_scenario *scenario, size_t at);
/* Brings steps, requests or a grant of `other` into `scenario`. Both fit and have a step. */
void gf_cross(const gf_generator *generator, gf_scenario *scenario, const gf_scenario *other);

#endif
