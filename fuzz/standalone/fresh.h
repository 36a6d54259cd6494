/* The driver for a program that has the target linked in: a process that was forked before any step
 * ran, and forks again for each run. */
#ifndef GF_FRESH_H
#define GF_FRESH_H

#include "harness/driver/driver.h"

/* Call it before this process has a thread or an executor. `scratch` is removed when the worker is
 * closed, or this process ends. */
gf_worker *gf_fresh_open(const gf_policy *policy, const char *scratch, gf_error *error);

#endif
