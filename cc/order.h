/* What `cc` was asked to build. */
#ifndef GF_ORDER_H
#define GF_ORDER_H

#include "harness/host/record.h"
#include "harness/support/error.h"
#include "harness/support/memory.h"

#define GF_OBJECTS_SUFFIX ".gfo"

/* It starts zeroed. */
typedef struct gf_order {
    char *output;
    char *root; /* absolute */
    bool objects_only;
    gf_strings sources;
    gf_strings objects; /* folders made with -c */
    gf_strings flags;   /* all else, in order, for the compiler and the linker */
} gf_order;

GF_MUST_USE bool gf_order_parse(char *const *arguments, size_t count, gf_order *order,
                                gf_error *error);
void gf_order_clear(gf_order *order);

#endif
