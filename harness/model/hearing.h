/* What the parts of the model's judge share. */
#ifndef GF_MODEL_HEARING_H
#define GF_MODEL_HEARING_H

#include "harness/model/judge.h"
#include "harness/model/model.h"

/* What became of one request. */
typedef struct gf_fate {
    bool sent, answered;
    unsigned runs, marked_runs;
    int tool; /* of its first run */
} gf_fate;

typedef struct gf_hearing {
    const gf_policy *policy;
    const gf_scenario *scenario;
    const gf_trace *trace;
    const gf_judgement *judgement;
    const gf_expectation *expected;
    gf_fate *fates[GF_STEPS_MAX]; /* by step, then by request */
    unsigned runs[GF_STEPS_MAX];  /* handler runs, by step */
    bool offered[GF_STEPS_MAX], told[GF_STEPS_MAX];
} gf_hearing;

/* A violation at `step` and `request`, with what follows from those filled in. */
gf_violation gf_hearing_violation(const gf_hearing *hearing, gf_symptom symptom, size_t step,
                                  int request);

/* What should have happened to the step's requests, and did not. */
void gf_hearing_service(const gf_hearing *hearing, size_t index);
/* Counts the properties that the run put to the test, and marks the states that it reached. */
void gf_hearing_count(const gf_hearing *hearing);

/* Whether the step repeats the requests of the one before it on another transport, where the
 * two must decide alike. */
bool gf_hearing_is_twin(const gf_hearing *hearing, size_t index);

#endif
