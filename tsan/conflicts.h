/* What an access trace shows of one schedule: its points, and the switches that could change its
 * outcome.
 */
#ifndef GF_TSAN_CONFLICTS_H
#define GF_TSAN_CONFLICTS_H

#include "harness/driver/driver.h"

typedef struct gf_point {
    gf_site site;
    uint16_t part;  /* the step, or `resume`, that it lies in */
    bool contested; /* it comes just before an access that another session's conflicts with */
} gf_point;

enum { GF_BEFORE_PART = -1 };

/* The likelier to break something first. */
typedef enum gf_priority {
    GF_PROMISE_WINDOW, /* it reads back what it wrote, and the other writes there too */
    GF_PROMISE_ORDER,  /* the other comes first; or each takes a lock inside the other's */
    GF_PROMISE_ANY,
} gf_priority;

/* Run `other`, a later part, when `part` has got to `point`. */
typedef struct gf_move {
    unsigned part, other;
    int point; /* an index, or GF_BEFORE_PART, which needs no preemption */
    gf_priority promise;
    uint64_t signature; /* the same for the same two places in any scenario */
} gf_move;

/* It starts zeroed. */
typedef struct gf_conflicts {
    GF_ARRAY(gf_point) points;
    GF_ARRAY(gf_move) moves; /* in the parts after the scenario's last pause */
    bool whole;              /* the run ended well, and all of it was recorded */
} gf_conflicts;

/* Whether the opening of its sessions is among its steps. It then runs in a fresh process, where
 * pools are as they began. */
bool gf_schedule_is_about_lives(const gf_scenario *scenario);

void gf_conflicts_find(gf_conflicts *conflicts, const gf_scenario *scenario, const gf_trace *trace);
void gf_conflicts_clear(gf_conflicts *conflicts);

#endif
