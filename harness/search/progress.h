/* The side of a search that its engine does not see. */
#ifndef GF_SEARCH_PROGRESS_H
#define GF_SEARCH_PROGRESS_H

#include "harness/search/search.h"
#include "harness/search/suspects.h"
#include "harness/triage/triage.h"

/* Set the fields down to `reached`, and zero the rest. */
typedef struct gf_search_progress {
    gf_checker *checker;
    gf_triage *triage;
    const volatile sig_atomic_t *interrupted;
    double started, deadline; /* the deadline is 0 for none */
    uint64_t runs;            /* 0 for no limit */
    uint8_t *reached;         /* for each coverage counter; jobs share it; may be NULL */

    gf_batch batch;
    bool disturbed; /* the runner has been used for something other than the batch */
    bool failed;
    double past_seconds;
    size_t unsteady; /* how many of the checker's unsteady keys have been told */
    gf_suspects suspects;
} gf_search_progress;

#endif
