/* The seed scenarios for scopes, ownership, secrets, identity and approvals. */
#ifndef GF_FUZZ_SEEDS_GUARDS_H
#define GF_FUZZ_SEEDS_GUARDS_H

#include "fuzz/generator/generate.h"

/* Writes the n-th into an empty `scenario`. False once the policy calls for no more. */
bool gf_seed_guards(const gf_generator *generator, gf_scenario *scenario, size_t n);

#endif
