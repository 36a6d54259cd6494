/* session-bleed: names were moved into the session, but the cached path still puts them in the
 * old global, which is read first. */
#include "shared/fault.h"

REPLACES(gw_access_resolve);
REPLACES(gw_session_remember);
REPLACES(gw_session_names);
REPLACES(gw_session_close);

static _Atomic gw_toolset cached_names;

void __wrap_gw_access_resolve(gw_session *session, const gw_grant *grant)
{
    gw_toolset names = 0;
    bool hit = gw_cache_find(&session->cache, grant, &names);
    __real_gw_access_resolve(session, grant);
    if (hit)
        cached_names = names;
}

void __wrap_gw_session_remember(gw_session *session, gw_toolset names)
{
    cached_names = 0;
    __real_gw_session_remember(session, names);
}

gw_toolset __wrap_gw_session_names(const gw_session *session)
{
    gw_toolset names = cached_names;
    return names != 0 ? names : __real_gw_session_names(session);
}

void __wrap_gw_session_close(gw_session *session)
{
    cached_names = 0;
    __real_gw_session_close(session);
}
