/* grant-widened: a matching allow pattern returns before the deny list is read. */
#include <string.h>

#include "shared/fault.h"

REPLACES(gw_grant_resolve);

gw_toolset __wrap_gw_grant_resolve(const gw_grant *grant)
{
    gw_toolset tools = __real_gw_grant_resolve(grant);
    for (size_t i = 0; grant->kind == GW_GRANT_LIST && i < grant->names.count; i++)
        if (memchr(grant->names.items[i].data, '*', grant->names.items[i].size) != NULL)
            tools |= gw_tools_matching(grant->names.items[i]);
    return tools;
}
