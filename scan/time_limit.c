#include "scan/time_limit.h"

#include <time.h>

/* Real source needs a twentieth of this. */
#define BASE_SECONDS 2.0
#define SECONDS_PER_BYTE 3e-6

static double seconds_by(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

gf_time_limit gf_time_limit_for(size_t source_bytes)
{
    double seconds = BASE_SECONDS + SECONDS_PER_BYTE * (double)source_bytes;
    return (gf_time_limit){seconds_by(CLOCK_MONOTONIC_COARSE) + seconds,
                           seconds_by(CLOCK_THREAD_CPUTIME_ID) + seconds};
}

bool gf_time_limit_is_past(const gf_time_limit *limit)
{
    return seconds_by(CLOCK_MONOTONIC_COARSE) > limit->not_before &&
           seconds_by(CLOCK_THREAD_CPUTIME_ID) > limit->until;
}
