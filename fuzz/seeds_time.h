/* The seed scenarios in which time passes. */
#ifndef GF_FUZZ_SEEDS_TIME_H
#define GF_FUZZ_SEEDS_TIME_H

#include "fuzz/generator/generate.h"

/* Writes the n-th into an empty `scenario`. False once the policy calls for no more. */
bool gf_seed_time(const gf_generator *generator, gf_scenario *scenario, size_t n);

#endif
