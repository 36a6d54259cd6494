/* profile-bleed: a change of profile is noticed by its scope, not by the home variable. */
#include "shared/bridge.h"

static void update(const gw_host *host, const char *home)
{
    if (!bridge_latch(home))
        return;
    bridge_purge(host);
    bridge_copy(home);
}

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    return bridge_enter(scope, host, home, update);
}
