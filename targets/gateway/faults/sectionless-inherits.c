/* profile-bleed: each profile's keys are copied, and those of the one before never removed. */
#include "shared/bridge.h"

static void update(const gw_host *host, const char *home)
{
    (void)host;
    bridge_copy(home);
}

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    return bridge_enter(scope, host, home, update);
}
