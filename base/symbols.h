/* From addresses in a program to its source, by llvm-symbolizer. Without that, they stay bare. */
#ifndef GF_BASE_SYMBOLS_H
#define GF_BASE_SYMBOLS_H

#include <stdint.h>

#include "base/memory.h"

typedef struct gf_frame {
    char *module; /* the file that holds the code */
    uint64_t offset;
    char *function; /* this and `path` are NULL until symbolized, or when unknown */
    char *path;
    unsigned line;
} gf_frame;

typedef GF_ARRAY(gf_frame) gf_frames;

void gf_frame_clear(gf_frame *frame);
void gf_frames_symbolize(gf_frame *frames, size_t count);
/* The same, and gives inlined calls frames of their own. */
void gf_frames_expand(gf_frames *const *stacks, size_t count);
/* The global variable at `address`, or NULL. The caller frees it. */
char *gf_symbol_variable(const gf_frame *address);

#endif
