/* scope-escaped: a scope is tested by string prefix. */
#include <string.h>

#include "shared/fault.h"

REPLACES(gw_guard_is_inside);

bool __wrap_gw_guard_is_inside(const char *folder, const char *path)
{
    return strncmp(path, folder, strlen(folder)) == 0;
}
