/* Where a run writes what it does. It holds no pointer, so it can lie in memory that outlives a
 * crashed runner. It starts zeroed. */
#ifndef GF_RUNTIME_PROTOCOL_EVENT_BUFFER_H
#define GF_RUNTIME_PROTOCOL_EVENT_BUFFER_H

#include <stdatomic.h>

#include "harness/model/scenario.h"
#include "harness/model/trace.h"

enum { GF_BUFFER_EVENTS = 1 << 14, GF_BUFFER_TEXT = 1 << 20, GF_BUFFER_STRING_MAX = 4096 };

/* Payloads have room of their own, so that they crowd out nothing that a verdict needs. */
enum { GF_BUFFER_PAYLOADS = 1 << 20 };

typedef struct gf_buffered_event {
    _Atomic uint32_t generation; /* the event buffer's, once the rest is written */
    uint32_t name, text;         /* offsets into `text`, or 0 for NULL */
    uint32_t payload;            /* likewise, into `payloads` */
    gf_event event;              /* without its strings */
} gf_buffered_event;

typedef struct gf_event_buffer {
    uint32_t generation;         /* counts the rewinds */
    _Atomic uint32_t progress;   /* changes whenever the run gets further */
    _Atomic uint32_t step;       /* the one that is running */
    _Atomic int thread;          /* and the kernel's number for its thread */
    _Atomic uint32_t stalled_at; /* set by the command: a `progress` that has lasted too long */
    _Atomic uint32_t event_count, text_size, payload_size;
    atomic_bool overflowed;
    bool muted[GF_STEPS_MAX];     /* its repetitions are running, whose events are dropped */
    _Atomic uint32_t lateness_ms; /* the longest that a handler was awaited; no rewind clears it */
    atomic_bool clock_read;       /* by the target; nor this */

    _Atomic uint32_t ending; /* a gf_ending; the first bad one stays */
    uint32_t ending_step, line;
    char summary[8192], detail[8192], path[1024];

    gf_buffered_event events[GF_BUFFER_EVENTS];
    char text[GF_BUFFER_TEXT];
    char payloads[GF_BUFFER_PAYLOADS];
    gf_access_log accesses;
    _Atomic uint32_t comparison_count; /* may be over the limit */
    gf_compared comparisons[GF_COMPARISONS_MAX];
} gf_event_buffer;

void gf_buffer_rewind(gf_event_buffer *buffer);
/* These three may be called from any thread. */
void gf_buffer_add(gf_event_buffer *buffer, const gf_event *event);
/* `detail` and `path` may be NULL. */
void gf_buffer_end(gf_event_buffer *buffer, gf_ending ending, unsigned step, const char *summary,
                   const char *detail, const char *path, unsigned line);
/* Ends the run with an error of the adapter or the harness. */
__attribute__((format(printf, 3, 4))) void gf_buffer_fail(gf_event_buffer *buffer, unsigned step,
                                                          const char *format, ...);

typedef GF_ARRAY(gf_event) gf_events;

/* The trace points into the event buffer and into `events`, whose owner frees `items`. It has no
 * log and no counters. Events whose step is not below `step_count` are left out. */
gf_trace gf_buffer_read(gf_event_buffer *buffer, size_t step_count, gf_events *events);

#endif
