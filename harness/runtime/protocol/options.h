/* How a scenario is to be run: what a driver and the executor must agree on. */
#ifndef GF_RUNTIME_PROTOCOL_OPTIONS_H
#define GF_RUNTIME_PROTOCOL_OPTIONS_H

#include "harness/model/access.h"

enum { GF_COVERAGE_MAX = 1 << 20 };

enum { GF_PATIENCE_MS = 100, GF_CONFIRMING_PATIENCE_MS = 1000 };

typedef struct gf_run_options {
    bool confirming;
    bool unscheduled; /* every thread takes its steps without waiting for the others */
    gf_tracing tracing;
    bool compares;        /* the operands of comparisons are recorded */
    unsigned patience_ms; /* how long a client waits for a server on another thread; 0: as usual */
    /* For each step, the `place` of the sites where it pauses. NULL: no step does. */
    const uint32_t *places;
} gf_run_options;

#endif
