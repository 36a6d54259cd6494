/* Reading what the sanitizers print. Workers run with symbolize=0, because a symbolizer in every
 * crashing runner would cost more than the run: addresses are looked up for confirmed findings. */
#ifndef GF_TSAN_ALARMS_ALARMS_H
#define GF_TSAN_ALARMS_ALARMS_H

#include "base/finding.h"
#include "base/symbols.h"

typedef struct gf_stack {
    char *title; /* "Write of size 8 by thread T2" */
    gf_frames frames;
} gf_stack;

typedef struct gf_alarm {
    char *kind;     /* "data race", "lock-order-inversion", "heap-buffer-overflow", "SEGV"... */
    char *variable; /* the global that was hit, or NULL; may be known only once symbolized */
    GF_ARRAY(gf_stack) stacks; /* for a race, the two accesses come first */
    gf_frame data;             /* where the variable lies, if the report gives only that */
} gf_alarm;

typedef GF_ARRAY(gf_alarm) gf_alarms;

/* The NAME=VALUE settings that make the sanitizers print what this reader reads, to standard
 * error. ASan and UBSan end the process; TSan goes on. A NULL ends them. */
const char *const *gf_sanitizer_variables(void);

/* Adds each ASan, UBSan or TSan report in `log`, which may hold any bytes around them. */
void gf_alarms_parse(gf_bytes log, gf_alarms *alarms);
void gf_alarms_clear(gf_alarms *alarms);

void gf_alarm_symbolize(gf_alarm *alarm);
/* The innermost frame of `stack` in `module`, or NULL. */
const gf_frame *gf_stack_within(const gf_stack *stack, const char *module);
/* Symbolizes `alarm`, and sets the finding's place, related places and detail (the stacks) from its
 * frames in `module`, with paths below `root`. */
void gf_alarm_describe(gf_alarm *alarm, const char *module, const char *root, gf_finding *finding);

#endif
