/* A bound on the work spent on one file, for those that would take quadratic time. */
#ifndef GF_ALLOWANCE_H
#define GF_ALLOWANCE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct gf_allowance {
    double not_before; /* by the wall clock, which is cheap to read */
    double until;      /* by the thread's own time, so that a busy machine skips no file */
} gf_allowance;

gf_allowance gf_allowance_for(size_t source_bytes);
bool gf_allowance_is_spent(const gf_allowance *allowance);

#endif
