/* What scenarios did before the change under test. A fingerprint names a whole class of faults, so
 * only this can tell a new one from a known one of its class.
 */
#ifndef GF_TRIAGE_PAST_H
#define GF_TRIAGE_PAST_H

#include "harness/triage/checker.h"

struct gf_past {
    const char *when;    /* "at the earlier commit" */
    gf_checker *checker; /* of that commit; NULL if all that is known is in `failures` */
    bool confirming;     /* that commit is run with no short cut too */
    json_t *failures;    /* by a scenario's digest, a list as of gf_verdict_spell() */
};

/* Whether it may be known what `scenario` did. It runs nothing. */
bool gf_past_may_know(const gf_past *past, const gf_scenario *scenario);
/* Leaves in `verdict`, which is today's, only what surely did not go wrong then. False if nothing
 * is known of then. */
bool gf_past_subtract(gf_past *past, const gf_checker *today, const gf_scenario *scenario,
                      gf_verdict *verdict);

#endif
