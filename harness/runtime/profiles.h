/* Making a scenario's profiles, and having the adapter write and launch them. */
#ifndef GF_RUNTIME_PROFILES_H
#define GF_RUNTIME_PROFILES_H

#include "harness/model/scenario.h"
#include "harness/runtime/protocol/event_buffer.h"

/* Set the first four fields, and zero the rest. */
typedef struct gf_profiles {
    const gf_target *adapter;
    const gf_policy *policy;
    const char *folder; /* where their homes are made */
    gf_event_buffer *buffer;
    gf_arena arena;
    gf_profile items[GF_PROFILES_MAX];
} gf_profiles;

/* Does nothing unless a step reads settings. A failure ends the run in the buffer. */
void gf_profiles_launch(gf_profiles *profiles, const gf_scenario *scenario);
void gf_profiles_clear(gf_profiles *profiles);

#endif
