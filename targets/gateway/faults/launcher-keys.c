/* profile-bleed: the purge covers the keys that the bridge copied, and misses a launcher's. */
#include "shared/bridge.h"

static gw_config copied;

static void update(const gw_host *host, const char *home)
{
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        if (copied.values[i] != NULL)
            unsetenv(gw_settings[i].variable);
    bridge_export(&host->exported);
    gw_config_free(&copied);
    gw_config_load(&copied, gw_profile_home(home));
    bridge_export(&copied);
}

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    return bridge_enter(scope, host, home, update);
}
