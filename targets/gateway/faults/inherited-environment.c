/* secret-exposed: a child gets the whole environment. */
#include <unistd.h>

#include "shared/fault.h"

REPLACES(gw_guard_environment);

void __wrap_gw_guard_environment(char *environment[GW_INHERITED_MAX])
{
    size_t count = 0;
    for (; environ[count] != NULL && count + 1 < GW_INHERITED_MAX; count++)
        environment[count] = environ[count];
    environment[count] = NULL;
}
