/* What one of the target's comparisons says to the search. */
#ifndef GF_CLUES_H
#define GF_CLUES_H

#include "harness/driver/driver.h"

/* A number that the search puts into requests, so as to know it again in a comparison. */
enum { GF_TELLING_NUMBER = 7331 };

static inline gf_bytes gf_operand(const gf_compared *comparison, bool wanted)
{
    return (gf_bytes){comparison->texts[wanted], comparison->sizes[wanted]};
}

/* Whether it could be the size of a cache or a pool, or where a counter wraps. */
bool gf_is_count(uint64_t number);
/* A hash of the place and the value, if it tested a state of the target's own; otherwise 0. */
uint64_t gf_comparison_state(const gf_compared *seen, const gf_facts *facts);
/* Whether `input` could be changed so as to meet it, with its operands `swapped` or not. If so, it
 * fills in `clue`, in which numbers have become text, and returns what tells it from other clues.
 * Otherwise 0. The first operand is empty if `input` does not hold it. */
uint64_t gf_comparison_clue(const gf_compared *seen, bool swapped, const gf_policy *policy,
                            gf_bytes input, gf_compared *clue);

#endif
