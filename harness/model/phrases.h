/* The parts of a scenario as phrases. */
#ifndef GF_MODEL_PHRASES_H
#define GF_MODEL_PHRASES_H

#include "harness/model/scenario.h"

/* Quoted, escaped, and cut short if it is long. */
void gf_words_bytes(gf_text *text, gf_bytes bytes);
/* "[read_file]", "no explicit grant"... */
void gf_words_grant(gf_text *text, const gf_grant *grant);
/* "a request for "terminal" with a wrong token" */
void gf_words_request(gf_text *text, const gf_policy *policy, const gf_step *step,
                      const gf_step_request *request);
/* "profile 1 (backend=docker)" */
void gf_words_profile(gf_text *text, const gf_policy *policy, const gf_scenario *scenario,
                      unsigned profile);
/* "executes with [read_file], in its kernel" */
void gf_words_step(gf_text *text, const gf_policy *policy, const gf_scenario *scenario,
                   const gf_step *step);

#endif
