/* profile-bleed: settings are copied under a lock, and read after it is released. */
#include "shared/bridge.h"

bool __wrap_gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    pthread_mutex_lock(&bridge_lock);
    bridge_purge(host);
    bridge_copy(home);
    pthread_mutex_unlock(&bridge_lock);
    return bridge_read(scope);
}
