/* data-leak: results are cached by tool and arguments alone. */
#include <pthread.h>

#include "shared/fault.h"

REPLACES(gw_guard_cached);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_session everyone;

bool __wrap_gw_guard_cached(gw_session *session, const gw_call *call, gw_buffer *result)
{
    pthread_mutex_lock(&lock);
    everyone.host = session->host;
    bool done = __real_gw_guard_cached(&everyone, call, result);
    pthread_mutex_unlock(&lock);
    return done;
}
