/* The corpus's folder of engine inputs, which jobs, engines and later runs share. An input is
 * named for its bytes and appears whole, so no lock is needed. */
#ifndef GF_QUEUE_H
#define GF_QUEUE_H

#include "base/json.h"

/* Set `folder` and `shared`; the rest starts zeroed. */
typedef struct gf_queue {
    const char *folder;
    bool shared; /* other jobs add to it, so it is listed again now and then */
    gf_strings waiting;
    size_t next;
    json_t *known; /* paths, as a set */
    double listed;
} gf_queue;

void gf_queue_clear(gf_queue *queue);
bool gf_queue_is_empty(gf_queue *queue);
/* Replaces `input` with one of at most `limit` bytes that this queue has not met. False if there
 * is none. A file that cannot be read is passed over. */
bool gf_queue_take(gf_queue *queue, size_t limit, gf_text *input);
GF_MUST_USE bool gf_queue_add(gf_queue *queue, gf_bytes input, gf_error *error);

#endif
