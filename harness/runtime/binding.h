/* What a language's binding gives the worker, and the two calls that start one. */
#ifndef GF_RUNTIME_BINDING_H
#define GF_RUNTIME_BINDING_H

#include <stdint.h>
#include <sys/types.h>

#include "grantfence.h"
#include "harness/runtime/protocol/options.h"

typedef struct gf_binding {
    const gf_target *target;
    /* A JSON object, all of it optional: "root" (the folder that paths are relative to),
     * "interpreter", "constants" (strings from the watched code), "unwatched" (loaded files) and
     * "warnings". */
    const char *facts;

    /* The target's own coverage counters, a byte each. The worker copies and clears them after
     * every scenario. */
    uint8_t *counters;
    size_t counter_count;
    /* In place of `counters`, if only some count: copies those, unless to NULL, and clears all. */
    void (*take_counters)(uint8_t *taken);
    /* Where a counter is in the source. False if that is unknown. */
    bool (*locate)(size_t counter, char *path, size_t path_size, unsigned *line);

    /* Each may be NULL. */
    pid_t (*fork)(void); /* for runtimes that must know of a fork */
    void (*set_variable)(const char *name, const char *value); /* in place of setenv() */
    void (*wait)(unsigned seconds); /* moves the target's clocks on; without it, no step waits */
    void (*prepare_points)(void); /* in the parent, once, before a run with points or comparisons */
    /* Before a run that traces accesses, and before the run after one. */
    void (*set_tracing)(gf_tracing depth);
} gf_binding;

/* Serves the command that started this process, until it goes away. Returns an exit status.
 * It and the target's functions are called with no interpreter lock held. */
int gf_worker_serve(const gf_binding *binding);

/* Tells the command, in place of gf_worker_serve(), why the target could not be loaded. */
void gf_worker_refuse(const char *message);

#endif
