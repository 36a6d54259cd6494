/* What the files behind forked.h share. */
#ifndef GF_DRIVER_FORKED_HANDLE_H
#define GF_DRIVER_FORKED_HANDLE_H

#include "harness/driver/forked/forked.h"
#include "harness/runtime/protocol/channel.h"

/* What a forked child must leave for the opener to find. The worker cannot reach it. */
typedef struct gf_forked_shared {
    uint32_t order, runner;
    size_t placed; /* sites that were given their place */
    bool reusable; /* the runner is waiting for an order */
    bool prepared; /* the parent has forked one for a run with points */
} gf_forked_shared;

typedef struct gf_forked {
    gf_worker base;
    const gf_forked_language *language;
    const gf_worker_plan *plan;
    gf_strings argv;
    gf_allowance allow;
    pid_t supervisor;
    int socket, log; /* or -1 */
    gf_channel *channel;
    gf_forked_shared *shared;

    json_t *handshake;
    gf_policy *policy;
    gf_place *places;
    GF_ARRAY(gf_site_text *) sites; /* by site, less 1 */
    json_t *sources, *globals;      /* files' lines by path; names by address */
    GF_ARRAY(gf_place) waits;

    gf_text encoded, output, summary, locks;
    gf_stack_report stack;
    gf_events events;
    gf_trace trace;
} gf_forked;

static inline gf_forked *gf_forked_of(gf_worker *base)
{
    return (gf_forked *)base;
}

/* open.c */
bool gf_forked_request(const gf_forked *worker, char request);
/* Moves what the target has printed to `output`. */
void gf_forked_take_log(gf_forked *worker);
bool gf_forked_is_cut(const gf_forked *worker, double deadline);

/* sites.c */
uint32_t gf_pause_place(const gf_pause *pause);
/* Gives a place to each site that runners have met. Returns whether one that had none is now among
 * the `count` in `wanted`. */
bool gf_sites_update(gf_forked *worker, const uint32_t *wanted, size_t count);
void gf_sites_clear(gf_forked *worker);

/* deadlock.c. Fills in the trace with who holds and who waits. */
void gf_deadlock_describe(gf_forked *worker);
void gf_deadlock_clear(gf_forked *worker);

/* ending.c. Fill in the trace of a runner that died, or that hung and then printed `stacks`. */
void gf_ending_crash(gf_forked *worker);
void gf_ending_timeout(gf_forked *worker, double limit, gf_bytes stacks);
/* The worker itself has gone. */
void gf_ending_lost(gf_forked *worker);
/* Says in the trace which setting lets the target through a guard that stopped it. */
void gf_ending_advise(gf_forked *worker);

#endif
