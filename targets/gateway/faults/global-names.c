/* session-bleed, data-race: the names resolved last live in one unsynchronised global. */
#include "shared/fault.h"

REPLACES(gw_session_remember);
REPLACES(gw_session_names);

static gw_toolset resolved_names;

void __wrap_gw_session_remember(gw_session *session, gw_toolset names)
{
    (void)session;
    resolved_names = names;
}

gw_toolset __wrap_gw_session_names(const gw_session *session)
{
    (void)session;
    return resolved_names;
}
