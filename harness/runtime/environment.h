/* Noticing that a step has written the process's environment. */
#ifndef GF_RUNTIME_ENVIRONMENT_H
#define GF_RUNTIME_ENVIRONMENT_H

#include "harness/runtime/protocol/event_buffer.h"
#include "harness/runtime/protocol/marks.h"

/* Set all but `noted`, which starts zeroed. */
typedef struct gf_environment_guard {
    gf_event_buffer *buffer;
    unsigned step;
    gf_mark_scope scope;
    gf_strings noted;
} gf_environment_guard;

/* Takes the environment as it is now for the one to compare with. */
void gf_environment_note(gf_environment_guard *guard);
/* Records each variable that has changed since, once. */
void gf_environment_compare(gf_environment_guard *guard);
void gf_environment_guard_clear(gf_environment_guard *guard);

#endif
