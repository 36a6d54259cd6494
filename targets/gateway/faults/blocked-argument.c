/* blocked-argument: only the socket transport strips blocked arguments. */
#include "shared/fault.h"

REPLACES(gw_gate_strip);

void __wrap_gw_gate_strip(const gw_gate *gate, gw_request *request)
{
    if (gate->transport == GW_TRANSPORT_SOCKET)
        __real_gw_gate_strip(gate, request);
}
