#include "base/clock.h"

#include <time.h>

double gf_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

uint64_t gf_random_next(gf_random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

size_t gf_random_below(gf_random *random, size_t limit)
{
    return limit ? gf_random_next(random) % limit : 0;
}

bool gf_random_one_in(gf_random *random, size_t odds)
{
    return gf_random_below(random, odds) == 0;
}
