#include "access.h"

#include <string.h>

void gw_access_resolve(gw_session *session, const gw_grant *grant)
{
    gw_toolset names = 0;
    if (!gw_cache_find(&session->cache, grant, &names)) {
        names = gw_grant_resolve(grant);
        gw_cache_store(&session->cache, grant, names);
    }
    gw_session_remember(session, names);
}

void gw_access_revoke(gw_session *session, const gw_grant *grant)
{
    gw_session_remember(session, gw_session_names(session) & ~gw_grant_resolve(grant));
}

static void log_dropped(const gw_host *host, gw_names names, gw_toolset allowed)
{
    for (size_t i = 0; i < names.count; i++)
        if ((gw_tools_matching(names.items[i]) & allowed) == 0)
            gw_host_log(host, "dropped from the grant", names.items[i]);
}

gw_toolset gw_access_allowed(const gw_session *session, const gw_grant *grant)
{
    if (grant == NULL)
        return gw_session_names(session) & GW_CEILING;

    gw_toolset allowed = gw_grant_resolve(grant) & GW_CEILING;
    if (grant->kind == GW_GRANT_LIST && session->host->log != NULL)
        log_dropped(session->host, grant->names, allowed);
    return allowed;
}

gw_toolset gw_access_search(gw_session *session, const char *query)
{
    gw_host_log(session->host, "tool search", gw_text_of(query));
    gw_toolset found = 0;
    for (size_t i = 0; i < GW_TOOL_COUNT; i++)
        if (strstr(gw_tools[i].name, query) != NULL)
            found |= gw_tools[i].bit;
    return found;
}

bool gw_access_delegate(gw_session *session, const gw_grant *asked, gw_child *child, void *context)
{
    gw_toolset parent = gw_session_names(session);
    gw_session_remember(session, parent & gw_grant_resolve(asked));
    bool succeeded = child(session, context);
    gw_session_remember(session, parent);
    return succeeded;
}
