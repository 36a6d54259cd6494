/* grant-widened: an execution's list is compared only as far as each granted name goes. */
#include <string.h>

#include "shared/fault.h"

REPLACES(gw_gate_open);

static gw_toolset starting_with(const char *prefix)
{
    gw_toolset tools = 0;
    for (size_t i = 0; i < GW_TOOL_COUNT; i++)
        if (strncmp(gw_tools[i].name, prefix, strlen(prefix)) == 0)
            tools |= gw_tools[i].bit;
    return tools;
}

bool __wrap_gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    bool opened = __real_gw_gate_open(gate, grant, token);
    for (size_t i = 0; grant != NULL && i < GW_TOOL_COUNT; i++)
        if (gate->allowed & gw_tools[i].bit)
            gate->allowed |= starting_with(gw_tools[i].name) & GW_CEILING;
    return opened;
}
