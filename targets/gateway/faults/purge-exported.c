/* profile-bleed: the purge between two profiles also removes what the shell exported. */
#include "shared/bridge.h"

static bool bridged_before;

static void update(const gw_host *host, const char *home)
{
    if (!bridge_latch(gw_profile_home(home)))
        return;
    if (bridged_before)
        bridge_unset_all();
    else
        bridge_purge(host);
    bridged_before = true;
    bridge_copy(home);
}

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    return bridge_enter(scope, host, home, update);
}
