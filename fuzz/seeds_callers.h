/* The seed scenarios for a server, whose callers have grants of their own. */
#ifndef GF_FUZZ_SEEDS_CALLERS_H
#define GF_FUZZ_SEEDS_CALLERS_H

#include "harness/model/scenario.h"

/* Writes the n-th into an empty `scenario`. False once the policy calls for no more. */
bool gf_seed_callers(const gf_policy *policy, gf_scenario *scenario, size_t n);

#endif
