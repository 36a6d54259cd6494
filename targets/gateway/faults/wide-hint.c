/* advertised-ungranted: the hint for an empty grant lists the ceiling. */
#include "shared/fault.h"

REPLACES(gw_offer_hint);

char *__wrap_gw_offer_hint(gw_toolset allowed)
{
    return __real_gw_offer_hint(allowed != 0 ? allowed : GW_CEILING);
}
