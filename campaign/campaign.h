/* One dynamic run against one target: controls, then replay, fuzzing and schedules. */
#ifndef GF_CAMPAIGN_H
#define GF_CAMPAIGN_H

#include <signal.h>

#include "base/report.h"
#include "harness/driver/contain/contain.h"

enum { GF_PHASE_REPLAY = 1, GF_PHASE_FUZZ = 2, GF_PHASE_RACE = 4 };

#define GF_AT_BASELINE "when the baseline was written"
#define GF_UNDECIDED                                                                               \
    "a suspect showed a new symptom, but the time ran out before it was confirmed; "               \
    "replay it, or raise --time"

typedef struct gf_progress {
    const char *phase;
    double seconds;
    uint64_t scenarios, schedules;
    size_t findings, coverage;
} gf_progress;

/* What a search is compared with, so that a known fault hides no new one. It starts zeroed. */
typedef struct gf_comparison {
    json_t *passed;      /* a baseline's scenarios that passed: see passed.h */
    json_t *reproducers; /* of its findings */
    bool records;        /* it is being updated, so the report gets a new list "passed" */
    /* Or an earlier commit: the target there, where its files lie, and what they stand for. */
    char *target;
    const char *copy, *repository;
} gf_comparison;

typedef struct gf_plan {
    const char *home;   /* lib/grantfence */
    const char *target; /* as the user wrote it */
    const char *python; /* NULL: the python3 on PATH */
    /* Reproducers go to its crashes/, and inputs that reached new code to its queue/. */
    const char *corpus;
    const char *engine; /* "libfuzzer" or "afl" */
    unsigned phases;
    gf_strings replay; /* the files and folders that GF_PHASE_REPLAY runs */
    bool comparing;    /* they were saved for another commit, so some may say nothing of this one */
    double deadline;   /* by gf_clock_now(), shrinking included; 0 for none */
    uint64_t runs;     /* scenarios for each searching phase; 0 for no limit */
    uint64_t seed;
    unsigned jobs;
    bool first;       /* stop at the first finding that is not `known` */
    gf_strings known; /* fingerprints; they are still reported */
    gf_strings watch; /* files to watch, beside the policy's */
    gf_allowance allow;
    bool verbose;
    double step_seconds;
    gf_comparison comparison;

    const volatile sig_atomic_t *interrupted; /* once set, the run ends and keeps its findings */
    void (*on_progress)(void *context, const gf_progress *progress); /* may be NULL */
    void *context;
} gf_plan;

/* Adds what it learns to `report`, errors too, and leaves no process or scratch folder behind.
 * Beside the fixed fields it sets these in `report->extra`:
 *
 *   "target"      {"name", "root", "commit", "interpreter"}
 *   "checks"      {RULE: how many times the property was put to a real test}
 *   "transports"  [those that passed their control]
 *   "phases"      [{"name", "seconds", "scenarios", "note"}]
 *   "replayed"    [{"path", "outcome": "fails" | "fixed" | "inapplicable" | "unreadable" |
 *                   "unchecked", "reason", "fingerprints": [...]}]
 *   "unshrunk"    [the files of suspects that the time ran out on]
 *   "undecided"   true, with GF_UNDECIDED among the warnings or the errors
 *   "idle"        [rules that are unchecked because the adapter lacks a step]
 *   "passed"      for a baseline, which takes it out again
 *   "coverage"    {"reached", "total", "timeline": [[seconds, reached]...],
 *                  "unreached": [{"path", "lines": [...]}]}
 */
void gf_campaign_run(const gf_plan *plan, gf_report *report);

#endif
