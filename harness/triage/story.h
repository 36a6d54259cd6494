/* Putting a shrunk scenario into words. */
#ifndef GF_STORY_H
#define GF_STORY_H

#include "harness/triage/cause.h"

/* One line. The caller frees it. */
char *gf_case_message(const gf_case *subject);
/* Sets the finding's story, and its places from `cause`. */
void gf_case_tell(const gf_case *subject, const gf_cause *cause, gf_finding *finding);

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

#endif
