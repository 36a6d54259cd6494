/* What a driver implements. Only drivers include this. */
#ifndef GF_DRIVER_DRIVER_TYPE_H
#define GF_DRIVER_DRIVER_TYPE_H

#include "harness/driver/driver.h"
#include "harness/driver/target.h"

typedef struct gf_driver_type {
    const char *name;
    unsigned abilities; /* of gf_driver_ability */

    bool (*accepts)(const gf_target_name *target);
    /* Returns a worker whose facts are filled in. On failure, NULL. */
    gf_worker *(*open)(const gf_worker_plan *plan, const gf_target_name *target, gf_error *error);
    const gf_trace *(*run)(gf_worker *worker, const gf_scenario *scenario, const gf_run *run);
    void (*close)(gf_worker *worker);

    /* With GF_DRIVER_COVERAGE. */
    const gf_place *(*places)(gf_worker *worker);
    /* With GF_DRIVER_PREEMPTION. Both return NULL for what they do not know. */
    const gf_site_text *(*site)(gf_worker *worker, gf_site site);
    const char *(*global)(gf_worker *worker, uint64_t object);
} gf_driver_type;

/* The first member of each driver's own struct. */
struct gf_worker {
    const gf_driver_type *type;
    gf_facts facts;
};

#endif
