/* A bound on the work spent on one file, for those that would take quadratic time. */
#ifndef GF_TIME_LIMIT_H
#define GF_TIME_LIMIT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct gf_time_limit {
    double not_before; /* by the wall clock, which is cheap to read */
    double until;      /* by the thread's own time, so that a busy machine skips no file */
} gf_time_limit;

gf_time_limit gf_time_limit_for(size_t source_bytes);
bool gf_time_limit_is_past(const gf_time_limit *limit);

#endif
