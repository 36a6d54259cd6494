/* One source file, and how to compile it. */
#ifndef GF_CC_UNIT_H
#define GF_CC_UNIT_H

#include "base/memory.h"

typedef enum gf_unit_language {
    GF_UNIT_OTHER,
    GF_UNIT_C,
    GF_UNIT_CXX,
    GF_UNIT_ASSEMBLY,
} gf_unit_language;

typedef struct gf_unit {
    char *source;
    gf_unit_language language;
    gf_strings flags; /* its own, which come before those of the command line */
    /* Both are absolute, or NULL for a source on the command line: */
    char *folder; /* where the project compiles it */
    char *output; /* the object that the project makes of it */
} gf_unit;

typedef GF_ARRAY(gf_unit) gf_units;

/* By the end of its name. */
gf_unit_language gf_unit_language_of(const char *path);
gf_unit gf_unit_copy(const gf_unit *unit);
void gf_unit_clear(gf_unit *unit);
void gf_units_clear(gf_units *units);

#endif
