#include "grant.h"

static gw_toolset union_of(gw_names names, gw_toolset (*tools_of)(gw_text))
{
    gw_toolset tools = 0;
    for (size_t i = 0; i < names.count; i++)
        tools |= tools_of(names.items[i]);
    return tools;
}

gw_toolset gw_grant_resolve(const gw_grant *grant)
{
    switch (grant->kind) {
    case GW_GRANT_LIST:
        return union_of(grant->names, gw_tools_matching) &
               ~union_of(grant->disabled, gw_tools_matching);
    case GW_GRANT_GROUPS:
        return union_of(grant->names, gw_group_tools) & ~union_of(grant->disabled, gw_group_tools);
    case GW_GRANT_OMITTED:
        return GW_CEILING;
    case GW_GRANT_UNLOADED:
        break;
    }
    return 0;
}
