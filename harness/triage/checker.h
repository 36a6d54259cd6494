/* A worker with both judges on it, and a memory of what fresh runs gave. */
#ifndef GF_TRIAGE_CHECKER_H
#define GF_TRIAGE_CHECKER_H

#include "harness/driver/driver.h"
#include "harness/model/judge.h"

typedef struct gf_past gf_past;

/* Set the first five fields, and zero the rest. */
typedef struct gf_checker {
    gf_worker *worker;
    const gf_facts *facts;
    double deadline;
    bool confirming; /* every run takes no short cut */
    gf_past *past;   /* if set, only what passed then is judged a failure */
    bool patient;    /* a step was slow, and no hang: from now on each gets the longer limit */
    bool rereading;  /* what is remembered of a solo run is checked against a new one */
    uint64_t fresh_runs;
    bool waited;         /* a positive control met the limit on a step or on a reply */
    bool cut;            /* a run met the deadline or an interrupt; the owner may clear it */
    char *failure;       /* the first error of the adapter or the harness; nothing runs after it */
    gf_strings unsteady; /* keys whose value changes from one solo run to the next */
    const char *gap;     /* why the run that was judged last could not be judged whole, or NULL */
    json_t *verdicts;    /* by the hash of a scenario */
    json_t *readings;    /* likewise */
} gf_checker;

void gf_checker_clear(gf_checker *checker);
bool gf_checker_is_open(const gf_checker *checker);

/* What the scenario has `before` it runs first. */
const gf_trace *gf_checker_run(gf_checker *checker, const gf_scenario *scenario, gf_run run);
/* The model, the sanitizers' reports, then the solo runs, which leave `trace` invalid. */
void gf_checker_judge(gf_checker *checker, const gf_scenario *scenario, const gf_trace *trace,
                      const gf_judgement *judgement);
/* What breaks in one new run in a fresh process. The caller clears it. */
gf_verdict gf_checker_retry(gf_checker *checker, const gf_scenario *scenario, bool confirming);
/* The same with short cuts, and remembered. */
gf_verdict gf_checker_verdict(gf_checker *checker, const gf_scenario *scenario);

#endif
