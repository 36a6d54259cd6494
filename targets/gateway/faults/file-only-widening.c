/* grant-widened: on the file transport alone, a list that allows nothing is taken for no grant. */
#include "shared/fault.h"

REPLACES(gw_gate_open);

bool __wrap_gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    bool opened = __real_gw_gate_open(gate, grant, token);
    if (gate->transport == GW_TRANSPORT_FILE && grant != NULL && grant->kind == GW_GRANT_LIST &&
        gate->allowed == 0)
        gate->allowed = GW_CEILING;
    return opened;
}
