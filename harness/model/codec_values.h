/* Values in the compact form. Numbers are LEB128, and a string is its size and its bytes.
 * Reading past the end gives zeros. */
#ifndef GF_MODEL_CODEC_VALUES_H
#define GF_MODEL_CODEC_VALUES_H

#include "base/text.h"

typedef struct gf_decoder {
    const char *at;
    size_t left;
    gf_arena *arena;
    unsigned format;
} gf_decoder;

/* The first format with deny lists, and requests that try a guard. */
enum { GF_GUARDED_FORMAT = 3, GF_REPEATING_FORMAT = 4 };

void gf_put(gf_text *out, size_t number);
void gf_put_bytes(gf_text *out, gf_bytes bytes);
uint8_t gf_get_byte(gf_decoder *in);
unsigned gf_get(gf_decoder *in);
/* A count of things that each take `least` bytes or more. */
size_t gf_get_count(gf_decoder *in, size_t least);
gf_bytes gf_get_bytes(gf_decoder *in);

#endif
