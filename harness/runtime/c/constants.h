/* The strings that a target compares its input with, for the fuzzer's dictionary. */
#ifndef GF_RUNTIME_C_CONSTANTS_H
#define GF_RUNTIME_C_CONSTANTS_H

#include "base/text.h"

/* Adds the short printable strings in the .rodata section of `image`, a whole ELF file. */
void gf_constants_collect(gf_bytes image, gf_strings *constants);

#endif
