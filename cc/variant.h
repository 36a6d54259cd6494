/* The ways in which a target is built. Each has a host of the same name, in harness/host/. */
#ifndef GF_VARIANT_H
#define GF_VARIANT_H

#include <stddef.h>

/* Flags are separated by spaces. They follow the user's, and so win over them. */
typedef struct gf_variant {
    const char *name;
    const char *compile;
    const char *link;
} gf_variant;

extern const gf_variant gf_variants[];
extern const size_t gf_variant_count;

#endif
