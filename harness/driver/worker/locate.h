/* From a target's name to the program that serves it. */
#ifndef GF_DRIVER_WORKER_LOCATE_H
#define GF_DRIVER_WORKER_LOCATE_H

#include "harness/driver/worker/worker.h"

/* Fills `argv`, which a NULL ends. */
GF_MUST_USE bool gf_target_locate(const gf_worker_plan *plan, gf_strings *argv, gf_error *error);

#endif
