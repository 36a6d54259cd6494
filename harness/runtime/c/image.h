/* Reading the file of a target's library. */
#ifndef GF_RUNTIME_C_IMAGE_H
#define GF_RUNTIME_C_IMAGE_H

#include "base/text.h"

typedef GF_ARRAY(uint64_t) gf_offsets;

/* Empty if there is none. */
gf_bytes gf_image_section(gf_bytes image, const char *name);
/* Adds each place in the code that refers to a symbol whose name starts with `prefix`. Only a
 * library that was linked with --emit-relocs tells. */
void gf_image_find_uses(gf_bytes image, const char *prefix, gf_offsets *uses);

#endif
