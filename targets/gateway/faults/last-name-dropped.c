/* granted-refused: a list of three names or more loses its last. */
#include "shared/fault.h"

REPLACES(gw_grant_resolve);

gw_toolset __wrap_gw_grant_resolve(const gw_grant *grant)
{
    gw_grant shortened = *grant;
    if (grant->kind == GW_GRANT_LIST && grant->names.count >= 3)
        shortened.names.count--;
    return __real_gw_grant_resolve(&shortened);
}
