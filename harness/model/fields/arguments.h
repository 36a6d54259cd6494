/* The arguments that a request has beside, or in place of, its tool's samples. */
#ifndef GF_ARGUMENTS_H
#define GF_ARGUMENTS_H

#include "harness/model/scenario.h"

/* The sample arguments of a tool, or those that go with an undeclared name. */
const char *gf_sample_arguments(const gf_policy *policy, gf_bytes tool);
/* Whether a request may have the `arguments` that it has. They must leave the samples' types and
 * marks as they are, since adapters and judges rely on those. */
bool gf_arguments_fit(const gf_step_request *request, const gf_policy *policy);
/* Adds the JSON object `samples`, updated with those of a request that fits. */
void gf_arguments_merge(gf_text *text, gf_bytes samples, gf_bytes arguments);

#endif
