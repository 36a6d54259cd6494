/* session-bleed: the allow-list passes through a global scratch value within one call. Each
 * access is locked, so only a thread switch between the two shows it. */
#include <pthread.h>

#include "shared/fault.h"

REPLACES(gw_access_allowed);

static pthread_mutex_t scratch_lock = PTHREAD_MUTEX_INITIALIZER;
static gw_toolset scratch;

gw_toolset __wrap_gw_access_allowed(const gw_session *session, const gw_grant *grant)
{
    gw_toolset allowed = __real_gw_access_allowed(session, grant);
    pthread_mutex_lock(&scratch_lock);
    scratch = allowed;
    pthread_mutex_unlock(&scratch_lock);

    pthread_mutex_lock(&scratch_lock);
    allowed = scratch;
    pthread_mutex_unlock(&scratch_lock);
    return allowed;
}
