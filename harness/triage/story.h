/* Putting a shrunk scenario into words. */
#ifndef GF_STORY_H
#define GF_STORY_H

#include "harness/triage/cause.h"

/* Sets the finding's story, and its places from `cause`. */
void gf_case_tell(const gf_case *subject, const gf_cause *cause, gf_finding *finding);

#endif
