/* Spreading independent pieces of work over the cores. */
#ifndef GF_PARALLEL_H
#define GF_PARALLEL_H

#include <stddef.h>

enum { GF_MAX_THREADS = 64 };

typedef void gf_piece(void *context, size_t index, size_t thread);

/* Calls `piece` with each index below `count`, on up to `jobs` threads (0: one for each core). */
void gf_parallel_for(size_t count, size_t jobs, gf_piece *piece, void *context);

#endif
