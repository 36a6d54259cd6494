/* grant-widened: a grant that cannot be loaded is treated as if none had been given. */
#include "shared/fault.h"

REPLACES(gw_gate_open);

bool __wrap_gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    bool opened = __real_gw_gate_open(gate, grant, token);
    if (grant != NULL && grant->kind == GW_GRANT_UNLOADED)
        gate->allowed = GW_CEILING;
    return opened;
}
