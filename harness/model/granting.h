/* The least scenario in which a tool must run. */
#ifndef GF_MODEL_GRANTING_H
#define GF_MODEL_GRANTING_H

#include "harness/model/scenario.h"

/* `last` with a request for `tool` and a grant that allows it, after a resolve if it needs one.
 * No steps if no grant can. */
gf_scenario gf_granting_scenario(const gf_policy *policy, gf_step last, int tool);

#endif
