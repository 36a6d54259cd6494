/* Takes a step's repetitions, just before the step itself and on its thread. */
#ifndef GF_REPETITIONS_H
#define GF_REPETITIONS_H

#include "harness/runtime/context.h"

/* The sessions that repetitions have left open. It starts zeroed. */
typedef struct gf_crowd {
    gf_arena ids;
    GF_ARRAY(void *) sessions;
} gf_crowd;

void gf_repetitions_take(gf_context *context, unsigned step, const gf_step_call *call,
                         gf_crowd *crowd);
/* Closes them. */
void gf_crowd_end(gf_crowd *crowd, const gf_target *adapter, gf_event_buffer *buffer);

#endif
