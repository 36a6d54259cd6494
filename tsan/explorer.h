/* The strategy: which schedules of a scenario to run, and in what order. docs/schedules.md. */
#ifndef GF_TSAN_EXPLORER_H
#define GF_TSAN_EXPLORER_H

#include "tsan/schedule.h"

typedef enum gf_probed { GF_PROBED_CLEAN, GF_PROBED_BROKEN, GF_PROBED_OVER } gf_probed;

enum { GF_PREEMPTIONS_MAX = 2, GF_SIGNATURES = 1 << 16, GF_PAIR_SIGNATURES = 1 << 18 };

/* Set the first four fields, and zero the rest. */
typedef struct gf_explorer {
    gf_worker *worker;
    gf_random *random;
    /* Runs and judges a schedule. With a `conflicts` the run is an access trace, and it draws that.
     */
    gf_probed (*probe)(void *context, const gf_scenario *schedule, gf_conflicts *conflicts);
    void *context;

    bool over;
    uint64_t scenarios, schedules, thorough_schedules;
    uint64_t exhausted, exhausted_schedules; /* scenarios of which all were run, and those */
    uint8_t tries[GF_SIGNATURES], pair_tries[GF_PAIR_SIGNATURES];
} gf_explorer;

/* Spends on a scenario with no pause as many runs as its turn allows. */
void gf_explorer_visit(gf_explorer *explorer, const gf_scenario *scenario);
/* Runs its schedules, those with fewer preemptions first, up to `limit` of them. Returns whether
 * that was all with up to GF_PREEMPTIONS_MAX. */
bool gf_explorer_exhaust(gf_explorer *explorer, const gf_scenario *scenario, size_t limit);
/* What has been covered, as part of a sentence. */
void gf_explorer_describe(const gf_explorer *explorer, char *text, size_t size);

#endif
