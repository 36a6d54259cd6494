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

/* These two checks need a part of UBSan's runtime that the hosts lack. */
#define GF_COMPILE_CXX "-fno-sanitize=vptr,function"
/* Linked in, C++'s library takes its locks through the hooks. And ASan could not pass an exception
 * on to one that was loaded after it started. */
#define GF_LINK_CXX "--driver-mode=g++ -static-libstdc++"
/* For a target with plugins. */
extern const char gf_link_plugins[];

extern const gf_variant gf_variants[];
extern const size_t gf_variant_count;

#endif
