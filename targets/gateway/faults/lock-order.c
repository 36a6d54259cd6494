/* deadlock: resolving and starting an execution take the same two locks in opposite orders. */
#include <pthread.h>

#include "shared/fault.h"

REPLACES(gw_access_resolve);
REPLACES(gw_gate_open);

static pthread_mutex_t catalog_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;

void __wrap_gw_access_resolve(gw_session *session, const gw_grant *grant)
{
    pthread_mutex_lock(&catalog_lock);
    pthread_mutex_lock(&sessions_lock);
    __real_gw_access_resolve(session, grant);
    pthread_mutex_unlock(&sessions_lock);
    pthread_mutex_unlock(&catalog_lock);
}

bool __wrap_gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token)
{
    pthread_mutex_lock(&sessions_lock);
    pthread_mutex_lock(&catalog_lock);
    bool opened = __real_gw_gate_open(gate, grant, token);
    pthread_mutex_unlock(&catalog_lock);
    pthread_mutex_unlock(&sessions_lock);
    return opened;
}
