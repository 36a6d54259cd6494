/* A failing scenario, and the one way to change it: try another, and keep it if it fails alike. */
#ifndef GF_CASE_H
#define GF_CASE_H

#include "harness/model/state.h"
#include "harness/triage/checker.h"

typedef struct gf_case {
    gf_checker *checker;
    gf_scenario scenario; /* its own */
    gf_violation violation;
    unsigned changes;
    unsigned
        tries; /* above 0 for an intermittent case: how often a scenario is run before it passes */
} gf_case;

gf_case gf_case_make(gf_checker *checker, const gf_scenario *scenario,
                     const gf_violation *violation);
void gf_case_clear(gf_case *subject);

/* The first violation that is like `goal`, or NULL. */
const gf_violation *gf_verdict_match(const gf_verdict *verdict, const gf_violation *goal);

/* Whether it fails in a fresh process as it stands. */
bool gf_case_holds(gf_case *subject);
/* In how many of `runs` new runs it does. */
unsigned gf_case_count_failures(gf_case *subject, unsigned runs);
/* These take `candidate`, fit it and run it. Success ends the old scenario, and all pointers into
 * it. A candidate that is no change fails. */
bool gf_case_try(gf_case *subject, gf_scenario *candidate);
bool gf_case_try_for(gf_case *subject, gf_scenario *candidate, gf_violation goal);
/* With one step, or one request, replaced. */
bool gf_case_try_step(gf_case *subject, size_t index, gf_step step);
bool gf_case_try_request(gf_case *subject, size_t index, size_t request,
                         gf_step_request replacement);

const gf_policy *gf_case_policy(const gf_case *subject);
const gf_step *gf_case_step(const gf_case *subject);
gf_rights gf_case_rights(const gf_case *subject, size_t index);
/* The case as the model sees it. It lasts as long as the block that it stands in. */
#define GF_FAILURE(subject)                                                                        \
    (&(gf_failure){gf_case_policy(subject), &(subject)->scenario, &(subject)->violation})

/* No thread serves two sessions, and no session moves. */
bool gf_threads_are_private(const gf_scenario *scenario);

/* With several sessions: keeps each move, but makes it one to a new thread. */
void gf_case_try_new_threads(gf_case *subject);

#endif
