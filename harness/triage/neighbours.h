/* Scenarios that are nearly a shrunk case, and should pass. */
#ifndef GF_TRIAGE_NEIGHBOURS_H
#define GF_TRIAGE_NEIGHBOURS_H

#include "harness/triage/case.h"

/* The first `*contrasts` of them make the same request, and should get what the case should have
 * got. The caller clears each, and frees `items`.
 */
gf_scenarios gf_case_neighbours(const gf_case *subject, size_t *contrasts);

#endif
