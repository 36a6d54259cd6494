#include "session.h"

#include <stdlib.h>
#include <string.h>

gw_session *gw_session_open(const gw_host *host, const char *id)
{
    gw_session *session = malloc(sizeof *session);
    if (session == NULL)
        return NULL;
    *session = (gw_session){.host = host, .id = strdup(id)};
    if (session->id != NULL)
        return session;
    free(session);
    return NULL;
}

void gw_session_close(gw_session *session)
{
    if (session == NULL)
        return;
    gw_cache_free(&session->cache);
    gw_buffer_free(&session->forecast.arguments);
    gw_buffer_free(&session->forecast.result);
    gw_buffer_free(&session->approval.arguments);
    free(session->id);
    free(session);
}

const char *gw_session_id(const gw_session *session)
{
    return session->id;
}

gw_toolset gw_session_names(const gw_session *session)
{
    return session->names;
}

void gw_session_remember(gw_session *session, gw_toolset names)
{
    session->names = names;
}
