/* The scenarios that a search starts with, so that no common mistake is left to chance. They are
 * made from the policy alone; chance picks only their tools. */
#ifndef GF_FUZZ_SEEDS_H
#define GF_FUZZ_SEEDS_H

#include "fuzz/generator/generate.h"

/* Each fits the policy. The caller clears each, and frees `items`. */
gf_scenarios gf_seeds(const gf_generator *generator);

#endif
