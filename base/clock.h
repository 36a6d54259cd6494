/* The clock and the random source. */
#ifndef GF_CLOCK_H
#define GF_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Seconds from some fixed moment, the same in every process. */
double gf_clock_now(void);

/* SplitMix64: any state is a good seed. */
typedef struct gf_random {
    uint64_t state;
} gf_random;

uint64_t gf_random_next(gf_random *random);
/* From 0 to `limit` - 1; 0 when `limit` is 0. */
size_t gf_random_below(gf_random *random, size_t limit);
bool gf_random_one_in(gf_random *random, size_t odds);

#endif
