/* Where a function turns a caller away, and what its result means to those who call it. */
#ifndef GF_DECISION_H
#define GF_DECISION_H

#include "scan/analysis/flow.h"

/* The kinds of result that let a caller in, and that turn one away. Both are 0 if it is no check.
 */
typedef struct gf_answer {
    unsigned allowing, refusing;
    const gf_value *use; /* the call that shows it; NULL if only the function's name does */
    bool is_direct;      /* there the result alone decides */
} gf_answer;

/* Fills each block's `refusal`. */
void gf_function_mark_refusals(gf_function *function);
/* Whether its name says that it decides if a caller may go on. */
bool gf_function_is_check(const gf_function *function);
gf_answer gf_function_answer(const gf_function *function);
/* Whether a call's only purpose is to raise if the caller may not go on. */
bool gf_call_enforces(const gf_value *call);
/* Whether a call asks, or enforces, that the caller may go on. */
bool gf_call_checks(const gf_value *call);
/* Whether a result says "allow" in words, as `Decision.ALLOW` and `{"allowed": True}` do. */
bool gf_value_says_allow(const gf_value *value);
/* Whether a return, reached along `paths`, surely lets the caller in, or surely does not. */
bool gf_return_allows(const gf_flow *paths, const gf_value *exit, gf_answer answer);
bool gf_return_refuses(const gf_flow *paths, const gf_value *exit, gf_answer answer);
/* A refusal that `usual` reaches and `odd` does not, if `odd` goes on as a caller who passed would.
 * NULL if `odd` makes that check too, or ends in some way of its own. */
const gf_value *gf_flow_skipped_refusal(const gf_flow *odd, const gf_flow *usual, gf_answer answer);

/* Whether that refusal keeps a caller from something that `odd` goes on to do. */
bool gf_refusal_protects(const gf_value *refusal, const gf_flow *odd, const gf_flow *usual);

#endif
