/* The search for schedules: orders of steps, and preemptions inside them. */
#ifndef GF_EXPLORE_H
#define GF_EXPLORE_H

#include "harness/triage/search.h"

/* Takes scenarios from the queue and the generator until the search is over. */
void gf_explore(gf_search *search);

#endif
