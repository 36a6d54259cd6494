/* Where a value that stands for an error leads. */
#ifndef GF_FAILURE_H
#define GF_FAILURE_H

#include "scan/facts/flow.h"

/* Where the variable, holding `value` after `attempt`, lets the request through; or NULL. */
const gf_node *gf_failure_outcome(const gf_node *target, const gf_node *value,
                                  const gf_node *attempt);

/* Whether `list` is where a refusal looks for a name, and `value` has none. */
bool gf_failure_empties_deny_list(const gf_node *list, const gf_node *value);

typedef struct gf_failure {
    const gf_node *decision; /* the `if` that lets an error pass; NULL if none does */
    const gf_node *source, *outcome;
} gf_failure;

/* For an error that is a call's result: -1, NULL or a named code. */
gf_failure gf_failure_of_result(const gf_node *call);
/* For `if reply.status_code != 200` and `if not reply.ok`, in a check that then says yes. */
gf_failure gf_failure_of_status(const gf_node *decision);

/* For a check whose `switch` names the refusals, and lets any other result pass. */
gf_failure gf_failure_of_switch(const gf_node *choice);
/* For `all()` of the results of `gather(..., return_exceptions=True)`: an exception is true. */
gf_failure gf_failure_of_gathered(const gf_node *call);
/* Where a lasting grant that `handler` sets to None is taken to mean "no limit", or a
 * deny-list that it empties is searched; or NULL. */
const gf_node *gf_failure_of_cleared_grant(const gf_node *handler);

#endif
