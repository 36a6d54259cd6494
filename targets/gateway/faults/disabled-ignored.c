/* grant-widened: a tool in both an enabled and a disabled group is granted. */
#include "shared/fault.h"

REPLACES(gw_grant_resolve);

gw_toolset __wrap_gw_grant_resolve(const gw_grant *grant)
{
    gw_grant enabled = {.kind = grant->kind, .names = grant->names};
    return __real_gw_grant_resolve(grant->kind == GW_GRANT_GROUPS ? &enabled : grant);
}
