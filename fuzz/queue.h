/* The corpus's folder of engine inputs, which jobs, engines and later runs share. An input is
 * named for its bytes and appears whole, so no lock is needed. */
#ifndef GF_QUEUE_H
#define GF_QUEUE_H

#include <stdio.h>

#include "base/json.h"

/* Set the first three; the rest starts zeroed. */
typedef struct gf_queue {
    const char *folder;
    const char
        *scratch; /* the job's folder, in which a file lists the inputs that were announced */
    bool shared;  /* other jobs add to it, so it is listed again now and then */
    gf_strings waiting;
    size_t next;
    json_t *known; /* paths, as a set */
    double listed;
    FILE *announcements; /* once it is read from */
} gf_queue;

void gf_queue_clear(gf_queue *queue);
bool gf_queue_is_empty(gf_queue *queue);
/* Replaces `input` with one of at most `limit` bytes that this queue has not met. False if there
 * is none. A file that cannot be read is passed over. */
bool gf_queue_take(gf_queue *queue, size_t limit, gf_text *input);
/* One that is `announced` is taken next by the job's engine, in whichever process its queue is. */
GF_MUST_USE bool gf_queue_add(gf_queue *queue, gf_bytes input, bool announced, gf_error *error);

#endif
