#include "harness/driver/driver_type.h"

void gf_worker_close(gf_worker *worker)
{
    if (worker != NULL)
        worker->type->close(worker);
}

const gf_facts *gf_worker_facts(const gf_worker *worker)
{
    return &worker->facts;
}

bool gf_worker_can(const gf_worker *worker, gf_driver_ability ability)
{
    return (worker->type->abilities & ability) != 0;
}

const gf_trace *gf_worker_run(gf_worker *worker, const gf_scenario *scenario, const gf_run *run)
{
    return worker->type->run(worker, scenario, run);
}

const gf_site_text *gf_worker_site(gf_worker *worker, gf_site site)
{
    static char nothing[1];
    static const gf_site_text unknown = {nothing, nothing, nothing, 0, 0};
    const gf_site_text *text =
        gf_worker_can(worker, GF_DRIVER_PREEMPTION) ? worker->type->site(worker, site) : NULL;
    return text ? text : &unknown;
}

const char *gf_worker_global(gf_worker *worker, uint64_t object)
{
    bool known = gf_worker_can(worker, GF_DRIVER_PREEMPTION);
    return known ? worker->type->global(worker, object) : NULL;
}

const gf_place *gf_worker_places(gf_worker *worker)
{
    return gf_worker_can(worker, GF_DRIVER_COVERAGE) ? worker->type->places(worker) : NULL;
}
