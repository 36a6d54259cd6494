/* unauthenticated-dispatch: an empty server token turns the check off. */
#include "shared/fault.h"

REPLACES(gw_gate_authenticates);

bool __wrap_gw_gate_authenticates(gw_gate *gate, const gw_request *request)
{
    return gate->token.size == 0 || __real_gw_gate_authenticates(gate, request);
}
