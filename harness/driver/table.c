/* The table of drivers. It stands apart from dispatch.c, which the standalone fuzzers link alone.
 */
#include <stdlib.h>
#include <unistd.h>

#include "harness/driver/driver_type.h"

extern const gf_driver_type gf_mcp_driver, gf_python_driver, gf_c_driver;

/* The first that accepts a target runs it. */
static const gf_driver_type *const drivers[] = {
    &gf_mcp_driver,
    &gf_python_driver,
    &gf_c_driver,
};

static void refuse(const gf_worker_plan *plan, gf_error *error)
{
    char *bundled = gf_targets_bundled(plan->home);
    gf_fail(error,
            "%s: %s\n  (a target is mcp:FILE, an adapter's .py file, a folder that grantfence cc "
            "built, or "
            "one of: %s)",
            plan->target, access(plan->target, F_OK) == 0 ? "not a target" : "no such target",
            bundled);
    free(bundled);
}

gf_worker *gf_worker_open(const gf_worker_plan *plan, gf_error *error)
{
    gf_target_name target = gf_target_split(plan->target, plan->home, NULL);
    const gf_driver_type *type = NULL;
    for (size_t i = 0; type == NULL && i < GF_COUNT(drivers); i++)
        type = drivers[i]->accepts(&target) ? drivers[i] : NULL;
    gf_worker *worker = type ? type->open(plan, &target, error) : NULL;
    if (type == NULL)
        refuse(plan, error);
    if (worker != NULL)
        worker->type = type;
    gf_target_name_clear(&target);
    return worker;
}
