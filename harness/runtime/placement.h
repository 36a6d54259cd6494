/* What each thread is doing, and which thread each session is on. Plain data, which the planner
 * writes and the scheduler guards. */
#ifndef GF_RUNTIME_PLACEMENT_H
#define GF_RUNTIME_PLACEMENT_H

#include "harness/model/scenario.h"

typedef enum gf_thread_action {
    GF_ACTION_OPEN,
    GF_ACTION_BEGIN_TURN,
    GF_ACTION_STEP,
    GF_ACTION_END_TURN,
    GF_ACTION_CLOSE,
} gf_thread_action;

typedef enum gf_thread_state {
    GF_THREAD_IDLE,
    GF_THREAD_RUNNING,
    GF_THREAD_PAUSED,
    GF_THREAD_BLOCKED,
} gf_thread_state;

typedef struct gf_thread {
    unsigned index;
    gf_thread_state state;
    int turn; /* the session whose turn is open here, or -1 */

    gf_thread_action action;
    unsigned session, step;
    unsigned part;      /* as in gf_access */
    uint32_t place;     /* where it is to pause, */
    unsigned hits_left; /* once it has got there this often; 0 for no pause */
} gf_thread;

typedef struct gf_placed_session {
    bool open;
    unsigned thread, step; /* its latest */
} gf_placed_session;

/* A bit for each thread. */
typedef uint32_t gf_thread_set;

/* It starts zeroed. */
typedef struct gf_placement {
    gf_thread threads[GF_THREADS_MAX];
    gf_placed_session sessions[GF_SESSIONS_MAX];
    gf_thread_set running, paused, blocked;
} gf_placement;

/* Before each scenario: no session is open, and no turn. */
void gf_placement_reset(gf_placement *placement);
/* The only way to change a thread's state. */
void gf_placement_set_state(gf_placement *placement, gf_thread *thread, gf_thread_state state);
/* The paused thread whose step comes first, or NULL. */
gf_thread *gf_placement_oldest_paused(gf_placement *placement);

static inline gf_thread_set gf_placement_suspended(const gf_placement *placement)
{
    return placement->paused | placement->blocked;
}

static inline bool gf_thread_set_has(gf_thread_set set, unsigned index)
{
    return (set >> index & 1) != 0;
}

#endif
