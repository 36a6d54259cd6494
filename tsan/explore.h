/* The search for schedules: orders of steps, and preemptions inside them. */
#ifndef GF_EXPLORE_H
#define GF_EXPLORE_H

#include "harness/search/search.h"

/* Fills an empty `scenario` with one that fits the policy and has no pause. */
typedef void gf_scenario_source(void *source, gf_scenario *scenario);

/* Explores one scenario after another until the search is over. */
void gf_explore(gf_search *search, gf_scenario_source *next, void *source);

#endif
