/* What an engine calls as its mutator. It proposes the queue's inputs first, and then a mixture of
 * new scenarios and changes to those that the engine picks. */
#ifndef GF_PROPOSER_H
#define GF_PROPOSER_H

#include "fuzz/generator/generate.h"
#include "fuzz/queue.h"

enum { GF_INPUT_MAX_BYTES = 1 << 18, GF_COSTLY_SORTS = 3 };

/* Set the first four; the rest starts zeroed. */
typedef struct gf_proposer {
    const gf_policy *policy;
    const gf_strings *constants; /* the dictionary, beside the policy's names; may be NULL */
    gf_queue *queue;             /* may be NULL */
    gf_random random;
    uint64_t made, costly[GF_COSTLY_SORTS]; /* scenarios */
    gf_text output;
} gf_proposer;

void gf_proposer_clear(gf_proposer *proposer);
/* An input of at most GF_INPUT_MAX_BYTES, which lasts until the next call. `input` and `other` are
 * any bytes. */
gf_bytes gf_propose(gf_proposer *proposer, gf_bytes input, gf_bytes other);

/* The same in the shape of libFuzzer's crossover. `output` may be `data`. Returns the size. */
size_t gf_propose_into(gf_proposer *proposer, const uint8_t *data, size_t size,
                       const uint8_t *other, size_t other_size, uint8_t *output, size_t limit);

/* Makes any bytes a scenario that fits the policy and has no pause. False if it has no step. */
bool gf_input_read(gf_bytes input, const gf_policy *policy, gf_scenario *scenario);

#endif
