/* delegation-leak: an early return skips restoring the parent after a child fails. */
#include "shared/fault.h"

REPLACES(gw_access_delegate);

bool __wrap_gw_access_delegate(gw_session *session, const gw_grant *asked, gw_child *child,
                               void *context)
{
    gw_toolset parent = gw_session_names(session);
    gw_session_remember(session, parent & gw_grant_resolve(asked));
    if (!child(session, context))
        return false;
    gw_session_remember(session, parent);
    return true;
}
