/* Timing a runner by the time that it was given. On a busy machine, or one that was suspended, the
 * clock alone would take a starved runner for a hung one. */
#ifndef GF_DRIVER_FORKED_WATCHDOG_H
#define GF_DRIVER_FORKED_WATCHDOG_H

#include <stdint.h>
#include <sys/types.h>

/* It starts zeroed. */
typedef struct gf_watchdog {
    uint32_t progress;
    double sampled;       /* when; 0 for never */
    double processor;     /* seconds that the runner and its descendants had used by then */
    double spent, asleep; /* the second is a part of the first */
} gf_watchdog;

/* Call it about every `interval` seconds. Returns how long `runner` has been asleep or on a
 * processor since `progress` last changed. */
double gf_watchdog_sample(gf_watchdog *watchdog, pid_t runner, uint32_t progress, double interval);

#endif
