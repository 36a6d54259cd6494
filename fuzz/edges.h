/* The scenarios one change away from a known fault's. Those that pass mark where the fault ends, so
 * they are the first to fail when it grows.
 */
#ifndef GF_FUZZ_EDGES_H
#define GF_FUZZ_EDGES_H

#include "fuzz/generator/generate.h"

/* Adds `known` itself, and then its neighbours. Each fits the policy, and has no pause. */
void gf_edges_add(const gf_generator *generator, const gf_scenario *known, gf_scenarios *edges);

#endif
