/* Which thread does what next. Sessions are opened, and turns begun and ended, as the steps need.
 * It only writes to the placement: it starts no thread and calls nothing of the adapter. */
#ifndef GF_RUNTIME_PLANNER_H
#define GF_RUNTIME_PLANNER_H

#include "harness/runtime/placement.h"

/* Set the first four fields, and zero the last. */
typedef struct gf_planner {
    gf_placement *placement;
    const gf_target *adapter; /* an action that it has no function for is left out */
    const gf_scenario *scenario;
    const uint32_t *places; /* as in gf_run_options */
    size_t next;            /* the first step that has not begun */
} gf_planner;

/* While no thread is running or blocked: the one that goes on, or that starts the action which it
 * is given here. NULL when the scenario is over. */
gf_thread *gf_planner_next(gf_planner *planner);
/* Moves a thread on out of order, so that a wait can end: an idle one ends its turn, and a
 * suspended one goes on. */
gf_thread *gf_planner_advance(gf_planner *planner, gf_thread *thread);
/* For a thread that waits for no other: gives it its next action, from the step `*from` on.
 * False when it has none left. */
bool gf_planner_next_unscheduled(gf_planner *planner, gf_thread *thread, unsigned *from);

#endif
