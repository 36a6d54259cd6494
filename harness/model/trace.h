/* What one run of a scenario did. */
#ifndef GF_MODEL_TRACE_H
#define GF_MODEL_TRACE_H

#include "base/finding.h"
#include "harness/model/access.h"
#include "harness/model/comparison.h"

typedef enum gf_event_kind {
    GF_EVENT_SENT,        /* the adapter took a request */
    GF_EVENT_CALL,        /* a handler ran; `name` is its tool */
    GF_EVENT_REPLY,       /* the server answered a request */
    GF_EVENT_OFFER,       /* the source `name` offered the tool `text` */
    GF_EVENT_VALUE,       /* the key `name` was read as `text`, which may be NULL */
    GF_EVENT_ENVIRONMENT, /* a step with a scoped profile set the variable `name` to `text` */
    GF_EVENT_SOURCE,      /* the source `name` offered no tool */
    GF_EVENT_SCOPED, /* a handler got the argument `name`; `text` is its value if that lies outside
                        its scope */
    GF_EVENT_MARK,   /* the `name` ("result"...) of the session `told` was in the place `text` */
    GF_EVENT_SECRET, /* the place `text` was looked at, and held the variable `name`, which may be
                        empty */
    GF_EVENT_ASKED,  /* the approver was */
} gf_event_kind;

/* What a handler was told, if not the index of one of this scenario's sessions. */
enum {
    GF_TOLD_NOTHING = -1, /* or a name that is not of our making */
    GF_TOLD_EARLIER = -2, /* a session of an earlier scenario */
};

#define GF_IN_REPLY "a reply"

enum { GF_PAYLOAD_MAX = 4096 };

/* Session ids and scratch paths in a value are replaced by words that are the same in every run. */
typedef struct gf_event {
    gf_event_kind kind;
    unsigned step; /* an index; what a resumed step does is put down to that step */
    /* An index into the step's requests, or -1. A call with no mark is put down to the last raw or
     * unmarked request that the step sent, and failing that to the last. */
    int request;
    int tool;          /* call, offer: the policy's index, or -1 */
    int told;          /* call */
    unsigned blocked;  /* call: a bit for each of the tool's blocked arguments that came along */
    bool marked;       /* call: it carried the mark of its request */
    bool late;         /* call: its request's step had ended, or was an earlier scenario's */
    uint32_t position; /* how many accesses had been traced by then */
    const char *name, *text;
    /* Call: its arguments. Reply: its text. They are as the target gave them, up to a NUL: with
     * this run's marks, and not always UTF-8. NULL if there were none, or no room for them; for a
     * reply, also if the adapter has a protocol of its own, or if a C client had no need to read
     * its file in a run that is not confirming. So no verdict may rest on a payload's absence. */
    const char *payload;
    bool payload_cut; /* only its first GF_PAYLOAD_MAX bytes, or a few less, were kept */
} gf_event;

typedef enum gf_ending {
    GF_ENDED_WELL,
    GF_ENDED_CRASH,    /* a signal, an exit, a sanitizer, an exception, or a cap on resources */
    GF_ENDED_TIMEOUT,  /* a step did not return */
    GF_ENDED_DEADLOCK, /* sessions wait for each other's locks */
    GF_ENDED_CUT,      /* by the deadline or an interrupt: it says nothing about the target */
    GF_ENDED_ERROR,    /* the adapter or the harness failed: the campaign cannot be trusted */
} gf_ending;

/* All that it points to lasts until the worker's next run. */
typedef struct gf_trace {
    gf_ending ending;
    unsigned step;       /* the one that was running when it ended badly */
    const char *summary; /* then: one line; for an error, the whole message. Never NULL. */
    const char *detail;  /* a traceback or the last of the output; never NULL */
    const char *hint; /* the way out, if `detail` shows that a guard stopped the target; or NULL */
    const char *path; /* where, or NULL */
    unsigned line;
    const gf_event *events;
    size_t event_count;
    bool overflowed;         /* later events were dropped, so their absence proves nothing */
    gf_bytes log;            /* what the run printed, sanitizers' reports among it */
    const uint8_t *counters; /* the target's coverage in this run */
    size_t counter_count;
    const gf_compared *comparisons; /* if the run was asked for them */
    size_t comparison_count;

    unsigned pause_count;      /* the pauses that were reached */
    const gf_access *accesses; /* of an access trace, in the order in which they happened */
    size_t access_count;
    bool accesses_overflowed;
    const char *access_text;
    const gf_place *waits; /* of a deadlock: where each session waits, and where it took its lock */
    size_t wait_count;
    const char *locks; /* then: their names, sorted */
} gf_trace;

#endif
