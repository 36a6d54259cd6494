/* What the files behind worker.h share. */
#ifndef GF_HANDLE_H
#define GF_HANDLE_H

#include "harness/worker/channel.h"
#include "harness/worker/worker.h"

/* What a forked child must leave for the opener to find. The worker cannot reach it. */
typedef struct gf_ledger {
    uint32_t order, runner;
    bool reusable; /* the runner is waiting for an order */
} gf_ledger;

struct gf_worker {
    const gf_worker_plan *plan;
    gf_strings argv;
    gf_allowance allow;
    pid_t warden;
    int socket, log; /* or -1 */
    gf_channel *channel;
    gf_ledger *ledger;

    json_t *greeting;
    gf_policy *policy;
    gf_facts facts;
    gf_place *places;

    gf_text encoded, output, summary, detail, path;
    gf_events events;
    gf_trace trace;
};

/* worker.c */
bool gf_worker_request(const gf_worker *worker, char request);
bool gf_worker_is_cut(const gf_worker *worker, double deadline);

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
