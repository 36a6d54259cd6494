/* session-bleed: the names resolved last live in one global. Its mutex ends the data race, and
 * leaves the bleed. */
#include <pthread.h>

#include "shared/fault.h"

REPLACES(gw_session_remember);
REPLACES(gw_session_names);

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;
static gw_toolset resolved_names;

void __wrap_gw_session_remember(gw_session *session, gw_toolset names)
{
    (void)session;
    pthread_mutex_lock(&names_lock);
    resolved_names = names;
    pthread_mutex_unlock(&names_lock);
}

gw_toolset __wrap_gw_session_names(const gw_session *session)
{
    (void)session;
    pthread_mutex_lock(&names_lock);
    gw_toolset names = resolved_names;
    pthread_mutex_unlock(&names_lock);
    return names;
}
