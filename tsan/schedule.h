/* Making one schedule of another. The results fit the policy if the original did, and their pauses
 * point into the worker. */
#ifndef GF_SCHEDULE_H
#define GF_SCHEDULE_H

#include "base/clock.h"
#include "tsan/conflicts.h"

/* A scenario and the conflicts of its access trace. */
typedef struct gf_traced_schedule {
    gf_worker *worker;
    const gf_scenario *scenario;
    const gf_conflicts *conflicts;
} gf_traced_schedule;

/* Fills an empty `result`, which shares the original's requests and grants. False if the other part
 * needs the session or the thread of the first, or a wait lies between. */
bool gf_schedule_move(const gf_traced_schedule *from, const gf_move *move, gf_scenario *result);

typedef enum gf_choice {
    GF_BY_PRIORITY, /* PCT: the first in a random order runs, and a preempted one goes last */
    GF_AT_RANDOM,   /* any session, after each step and each preemption */
} gf_choice;

/* The same from a scenario with no pause, preempted at `cuts`: ascending indexes of points. */
void gf_schedule_sample(const gf_traced_schedule *from, const int *cuts, size_t cut_count,
                        gf_choice choice, gf_random *random, gf_scenario *result);
/* Picks up to `count` such cuts, among the contested points or among all. Returns how many. */
size_t gf_schedule_pick(const gf_conflicts *conflicts, bool contested, gf_random *random, int *cuts,
                        size_t count);

#endif
