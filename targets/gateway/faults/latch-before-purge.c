/* profile-bleed: the new profile is noted first, and a failure to load it skips the purge. */
#include "shared/bridge.h"

static void update(const gw_host *host, const char *home)
{
    gw_config config;
    if (!bridge_latch(gw_profile_home(home)) || !gw_config_load(&config, gw_profile_home(home)))
        return;
    bridge_purge(host);
    bridge_export(&config);
    gw_config_free(&config);
}

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    return bridge_enter(scope, host, home, update);
}
