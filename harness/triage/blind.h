/* A reproducer also passes when the adapter has stopped looking. */
#ifndef GF_TRIAGE_BLIND_H
#define GF_TRIAGE_BLIND_H

#include "harness/triage/checker.h"

/* Why a scenario that has passed could not have failed, or NULL. `about` holds its notes, or is
 * NULL. */
const char *gf_why_blind(gf_checker *checker, const gf_scenario *scenario, const json_t *about);

#endif
