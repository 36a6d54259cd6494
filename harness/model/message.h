/* A shrunk failure in words. */
#ifndef GF_MODEL_MESSAGE_H
#define GF_MODEL_MESSAGE_H

#include "harness/model/failure.h"

/* A finding's first line. The caller frees it. */
char *gf_failure_message(const gf_failure *failure);
/* Adds `pattern`, filled in as a symptom's message is. */
void gf_failure_fill(const gf_failure *failure, const char *pattern, gf_text *text);
/* For a rule's `explain`: " under the grant [read_file]". */
void gf_explain_own_grant(const gf_failure *failure, gf_text *text);

#endif
