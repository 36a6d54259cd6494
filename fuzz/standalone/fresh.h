/* A worker for a program that has the target linked in: a process that was forked before any step
 * ran, and forks again for each run. It supplies gf_worker_run() in place of harness/worker. */
#ifndef GF_FRESH_H
#define GF_FRESH_H

#include "harness/driver/worker/worker.h"

/* Call it before this process has a thread or an executor. The worker lasts as long as this
 * process does, and then removes `scratch`. */
gf_worker *gf_fresh_open(const gf_policy *policy, const char *scratch, gf_error *error);

#endif
