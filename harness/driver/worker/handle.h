/* What the files behind worker.h share. */
#ifndef GF_DRIVER_WORKER_HANDLE_H
#define GF_DRIVER_WORKER_HANDLE_H

#include "harness/driver/worker/worker.h"
#include "harness/runtime/protocol/channel.h"

/* What a forked child must leave for the opener to find. The worker cannot reach it. */
typedef struct gf_worker_shared {
    uint32_t order, runner;
    size_t placed; /* sites that were given their place */
    bool reusable; /* the runner is waiting for an order */
    bool prepared; /* the parent has forked one for a run with points */
} gf_worker_shared;

struct gf_worker {
    const gf_worker_plan *plan;
    gf_strings argv;
    gf_allowance allow;
    pid_t supervisor;
    int socket, log; /* or -1 */
    gf_channel *channel;
    gf_worker_shared *shared;

    json_t *greeting;
    gf_policy *policy;
    gf_facts facts;
    gf_place *places;
    GF_ARRAY(gf_site_text *) spots; /* by site, less 1 */
    json_t *sources, *globals;      /* files' lines by path; names by address */
    GF_ARRAY(gf_place) waits;

    gf_text encoded, output, summary, detail, path, locks;
    gf_events events;
    gf_trace trace;
};

/* worker.c */
bool gf_worker_request(const gf_worker *worker, char request);
bool gf_worker_is_cut(const gf_worker *worker, double deadline);

/* spots.c */
uint32_t gf_pause_place(const gf_pause *pause);
/* Gives a place to each site that runners have met. Returns whether one that had none is now among
 * the `count` in `wanted`. */
bool gf_sites_update(gf_worker *worker, const uint32_t *wanted, size_t count);
void gf_sites_clear(gf_worker *worker);

/* deadlock.c. Fills in the trace with who holds and who waits. */
void gf_deadlock_describe(gf_worker *worker);
void gf_deadlock_clear(gf_worker *worker);

/* ending.c. Replaces `text` with what the worker has printed since the last call. */
void gf_log_take(const gf_worker *worker, gf_text *text);
/* "was killed by SIGSEGV" */
void gf_status_describe(int status, gf_text *text);
/* Adds the last lines of `output`, and the way out if they show that a guard stopped the target. */
void gf_output_quote(gf_bytes output, gf_text *text);
/* Fill in the trace of a runner that died, or that hung and then printed `stacks`. */
void gf_ending_crash(gf_worker *worker);
void gf_ending_timeout(gf_worker *worker, double limit, gf_bytes stacks);
/* The worker itself has gone. */
void gf_ending_lost(gf_worker *worker);
/* Adds to an error or a crash which setting lets the target through a guard that stopped it. */
void gf_ending_advise(gf_worker *worker);

#endif
