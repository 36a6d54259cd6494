/* The judge that needs no model: among others, a session must read what it reads alone. */
#ifndef GF_TRIAGE_SOLO_H
#define GF_TRIAGE_SOLO_H

#include "harness/triage/checker.h"

void gf_judge_solo(gf_checker *checker, const gf_scenario *scenario, const gf_trace *trace,
                   const gf_judgement *judgement);

/* What a fresh run reads: an object of values by key for each step, less the values that differ
 * from one such run to the next, which are null. NULL if it does not end well. The checker owns it
 * until the next call. */
const json_t *gf_solo_readings(gf_checker *checker, const gf_scenario *scenario);

/* What the step at `index` must read, by key, less what is unsteady. NULL if there is no solo run
 * to tell. The caller releases it. */
json_t *gf_solo_expected(gf_checker *checker, const gf_scenario *scenario, size_t index);

/* The steps of the session that takes the one at `index`, which is set to where that lies among
 * them. */
gf_scenario gf_session_alone(const gf_scenario *scenario, size_t *index);

#endif
