/* wrong-session: a handler is told of whichever session was opened last. */
#include <pthread.h>

#include "shared/fault.h"

REPLACES(gw_session_open);
REPLACES(gw_session_id);

enum { ID_BYTES = 256 };

static pthread_mutex_t id_lock = PTHREAD_MUTEX_INITIALIZER;
static char current_id[ID_BYTES];

gw_session *__wrap_gw_session_open(const gw_host *host, const char *id)
{
    pthread_mutex_lock(&id_lock);
    snprintf(current_id, sizeof current_id, "%s", id);
    pthread_mutex_unlock(&id_lock);
    return __real_gw_session_open(host, id);
}

const char *__wrap_gw_session_id(const gw_session *session)
{
    static _Thread_local char copy[ID_BYTES];
    (void)session;
    pthread_mutex_lock(&id_lock);
    snprintf(copy, sizeof copy, "%s", current_id);
    pthread_mutex_unlock(&id_lock);
    return copy;
}
