/* What each step may dispatch, worked out from the policy and the scenario alone. */
#ifndef GF_MODEL_MODEL_H
#define GF_MODEL_MODEL_H

#include "harness/model/scenario.h"

typedef struct gf_expectation {
    gf_toolset allowed;
    /* False for a child, which has only an upper bound: it gets at most its parent's grant. */
    bool exact;
    int source; /* the step whose grant decides; -1 if the session has resolved nothing */
} gf_expectation;

/* One for each step. The caller frees them. */
gf_expectation *gf_model_expect(const gf_policy *policy, const gf_scenario *scenario);

/* Whether the token of a request that is not raw must be accepted; for a raw one, may be. */
bool gf_model_authentic(const gf_policy *policy, const gf_step *step,
                        const gf_step_request *request);

#endif
