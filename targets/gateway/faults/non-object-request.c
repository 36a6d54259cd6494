/* loop-stalled: looking for the token in a JSON array is an error that ends the loop. */
#include "shared/fault.h"

REPLACES(gw_gate_authenticates);

bool __wrap_gw_gate_authenticates(gw_gate *gate, const gw_request *request)
{
    if (json_is_array(request->document))
        gw_gate_close(gate);
    return __real_gw_gate_authenticates(gate, request);
}
