/* What a run says about preemption: where it could pause, what it touched, and who waits for whom.
 * It is part of the event buffer, so it holds no pointer. */
#ifndef GF_MODEL_ACCESS_H
#define GF_MODEL_ACCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum gf_tracing { GF_TRACE_NOTHING, GF_TRACE_ACCESSES, GF_TRACE_VALUES } gf_tracing;

/* An instruction or a line of the target, numbered from 1 as runners meet them; 0 for none. */
typedef uint16_t gf_site;

typedef enum gf_access_kind {
    GF_ACCESS_NOTHING,
    GF_ACCESS_READ,
    GF_ACCESS_WRITE,
    GF_ACCESS_LOCK,
    GF_ACCESS_SHARE, /* takes a lock for reading */
    GF_ACCESS_UNLOCK,
    /* Only at GF_TRACE_VALUES, and each with a `value` if the language gives one: */
    GF_ACCESS_PASS, /* a line or a block is about to run */
    GF_ACCESS_RETURN,
    GF_ACCESS_RAISE,
} gf_access_kind;

enum {
    GF_ACCESS_SIZE_MAX = 64,
    GF_NO_PART = 0xffff,
    GF_SITES_MAX = 0xffff,
    GF_ACCESSES_MAX = 1 << 18,
    GF_ACCESS_TEXT = 1 << 22,
    GF_WAITS_MAX = 26,
};

/* An object below this is an offset in the target's library. */
#define GF_GLOBALS_END (UINT64_C(1) << 32)
/* Objects that are no memory have this bit, and a multiple of GF_ACCESS_SIZE_MAX for the rest. */
#define GF_NAMED_OBJECT(hash) ((uint64_t)(hash)*GF_ACCESS_SIZE_MAX | UINT64_C(1) << 63)

typedef struct gf_access {
    uint64_t object; /* the first of `size` bytes */
    uint8_t size;
    uint8_t kind; /* a gf_access_kind */
    gf_site site;
    bool is_variable; /* of the environment */

    bool is_point; /* the step could be paused just before it */
    uint16_t step;
    /* The step or `resume` that it ran under. GF_NO_PART in what a scenario cannot pause: a call of
     * the life cycle that no step names, or the rest of a step that was resumed by itself. */
    uint16_t part;
    uint32_t name, value; /* offsets into the access trace's text; 0 is "" */
} gf_access;

typedef struct gf_site_record {
    uint64_t key;
    uint32_t file, function, line; /* the first two are offsets into `names` */
    uint32_t place; /* set by the command: a hash of file, function and text; 0 until then */
} gf_site_record;

/* One session's part in a deadlock. */
typedef struct gf_wait {
    uint64_t object;
    unsigned session, holder;
    gf_site waits_at, taken_at;
} gf_wait;

typedef struct gf_access_log {
    /* These last as long as the worker. */
    _Atomic uint32_t site_count;
    uint32_t names_size;
    gf_site index[2 * (GF_SITES_MAX + 1)];
    gf_site_record sites[GF_SITES_MAX + 1];
    char names[GF_ACCESS_TEXT];

    uint32_t pause_count, wait_count;
    _Atomic uint32_t access_count, text_size; /* each may be over its limit */
    gf_wait waits[GF_WAITS_MAX];
    gf_access accesses[GF_ACCESSES_MAX];
    char text[GF_ACCESS_TEXT];
} gf_access_log;

#endif
