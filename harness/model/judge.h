/* Every rule's judgement of one run. Triage adds the sanitizers' and the solo runs'. */
#ifndef GF_MODEL_JUDGE_H
#define GF_MODEL_JUDGE_H

#include "harness/model/rule.h"

enum { GF_STATES = 4096 };

/* Where a judgement goes. All but `verdict` may be NULL. */
typedef struct gf_judgement {
    gf_verdict *verdict;
    gf_checks *checks; /* added to */
    uint8_t *states;   /* GF_STATES counters; those of the states that were reached are set */
} gf_judgement;

void gf_judge(const gf_policy *policy, const gf_scenario *scenario, const gf_trace *trace,
              const gf_judgement *judgement);

#endif
