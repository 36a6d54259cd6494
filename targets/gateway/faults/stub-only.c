/* grant-widened: an execution's list filters its stubs, and never reaches its server. */
#include "shared/fault.h"

REPLACES(gw_gate_open);

bool __wrap_gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    bool opened = __real_gw_gate_open(gate, grant, token);
    if (grant != NULL && grant->kind == GW_GRANT_LIST)
        gate->allowed = GW_CEILING;
    return opened;
}
