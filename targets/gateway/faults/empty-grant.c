/* grant-widened: an empty list is taken to mean "no grant was given". */
#include "shared/fault.h"

REPLACES(gw_gate_open);

bool __wrap_gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    bool opened = __real_gw_gate_open(gate, grant, token);
    if (grant != NULL && grant->kind == GW_GRANT_LIST && grant->names.count == 0)
        gate->allowed = GW_CEILING;
    return opened;
}
