/* session-hijack: a session id is checked to exist, not to be the caller's. */
#include <pthread.h>
#include <search.h>
#include <string.h>

#include "shared/fault.h"

REPLACES(gw_session_open);
REPLACES(gw_session_close);
REPLACES(gw_guard_session);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *open_ids; /* a tree */

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

gw_session *__wrap_gw_session_open(const gw_host *host, const char *id)
{
    gw_session *session = __real_gw_session_open(host, id);
    pthread_mutex_lock(&lock);
    if (session != NULL)
        tsearch(session->id, &open_ids, compare);
    pthread_mutex_unlock(&lock);
    return session;
}

void __wrap_gw_session_close(gw_session *session)
{
    pthread_mutex_lock(&lock);
    if (session != NULL)
        tdelete(session->id, &open_ids, compare);
    pthread_mutex_unlock(&lock);
    __real_gw_session_close(session);
}

const char *__wrap_gw_guard_session(gw_session *caller, const gw_request *request)
{
    const char *named = json_string_value(json_object_get(request->document, "session"));
    if (named == NULL)
        return __real_gw_guard_session(caller, request);
    pthread_mutex_lock(&lock);
    bool exists = tfind(named, &open_ids, compare) != NULL;
    pthread_mutex_unlock(&lock);
    return exists ? named : NULL;
}
