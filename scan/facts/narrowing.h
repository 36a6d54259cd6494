/* How code holds a caller to a grant: by a filter, a refusal, or an option that it passes on. */
#ifndef GF_NARROWING_H
#define GF_NARROWING_H

#include "scan/facts/flow.h"

/* Whether `code` narrows `whole` by the grant. */
bool gf_narrowing_filters(const gf_node *code, const gf_node *whole, const gf_node *grant);
/* The test by which `code` turns away what is not in the grant. */
const gf_node *gf_narrowing_refusal_in(const gf_node *code, const gf_node *grant);
/* `tools = [t for t in tools if t in grant]`, or the grant passed on as an option. */
const gf_node *gf_narrowing_restriction_in(const gf_node *code, const gf_node *grant);

#endif
