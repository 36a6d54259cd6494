/* profile-bleed: settings are copied into the environment once, so the first profile's stick. */
#include "shared/bridge.h"

static bool bridged;

static void update(const gw_host *host, const char *home)
{
    if (bridged)
        return;
    bridged = true;
    bridge_purge(host);
    bridge_copy(home);
}

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    return bridge_enter(scope, host, home, update);
}
