/* budget-exceeded: one run too many. */
#include "shared/fault.h"

REPLACES(gw_gate_has_budget);

bool __wrap_gw_gate_has_budget(const gw_gate *gate)
{
    return gate->spent <= GW_BUDGET;
}
