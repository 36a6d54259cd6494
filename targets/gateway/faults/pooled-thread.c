/* stale-grant: names are kept with the thread and never cleared. A session that has names
 * brings them along; one that has none finds those of the thread's last user. */
#include "shared/fault.h"

REPLACES(gw_session_remember);
REPLACES(gw_session_names);

static _Thread_local gw_toolset thread_names;

void __wrap_gw_session_remember(gw_session *session, gw_toolset names)
{
    thread_names = names;
    __real_gw_session_remember(session, names);
}

gw_toolset __wrap_gw_session_names(const gw_session *session)
{
    gw_toolset own = __real_gw_session_names(session);
    if (own != 0)
        thread_names = own;
    return thread_names;
}
