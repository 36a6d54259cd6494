/* What an engine sees of a campaign: it proposes scenarios, and this runs, judges, shrinks and
 * reports them. Each job is a process with one search. */
#ifndef GF_SEARCH_SEARCH_H
#define GF_SEARCH_SEARCH_H

#include "base/clock.h"
#include "harness/driver/driver.h"
#include "harness/model/judge.h"
#include "harness/model/verdict.h"

/* In memory that the job shares with the command, so that it survives however the job ends. */
typedef struct gf_tally {
    uint64_t scenarios, schedules, requests;
    uint64_t resets; /* new runners for the search itself, and the time that those runs took */
    double reset_seconds, triage_seconds;
    gf_checks checks;
    char note[256]; /* what the engine covered, for the report */
} gf_tally;

typedef struct gf_search {
    gf_worker *worker;
    const gf_facts *facts;
    const char *home;    /* lib/grantfence */
    const char *queue;   /* the corpus's folder of engine inputs; it exists */
    const char *scratch; /* a folder of the job's own, which the command removes */
    uint64_t seed;       /* differs from job to job */
    unsigned job, jobs;
    bool timed; /* no count of runs was given, so the clock may decide what is tried */
    gf_tally *tally;
    /* Of the scenario judged last: a counter for each state of the model. */
    uint8_t states[GF_STATES];
    struct gf_search_progress *progress;
} gf_search;

/* The time or the runs are used up, or the campaign was stopped. The engine then returns, or
 * calls _exit(0) if it cannot. */
bool gf_search_is_over(gf_search *search);
/* Runs a scenario that fits the policy: in the current batch, or alone if it reads settings or
 * `run.fresh` says so. The deadline is filled in. */
const gf_trace *gf_search_run(gf_search *search, const gf_scenario *scenario, gf_run run);
/* Judges that run and follows up what broke, after which `trace` is no longer valid. Returns
 * whether anything broke. */
bool gf_search_judge(gf_search *search, const gf_scenario *scenario, const gf_trace *trace);
/* The engine cannot go on: the run ends with this error. */
void gf_search_fail(gf_search *search, const char *message);

#endif
