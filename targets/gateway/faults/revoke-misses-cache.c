/* stale-grant: what a session may dispatch is cached until its names are set again, and revoking
 * edits the names in place. */
#include <stdlib.h>

#include "shared/fault.h"

REPLACES(gw_session_open);
REPLACES(gw_session_remember);
REPLACES(gw_access_allowed);
REPLACES(gw_access_revoke);

typedef struct caching_session {
    gw_session session;
    bool decided;
    gw_toolset allowed;
} caching_session;

gw_session *__wrap_gw_session_open(const gw_host *host, const char *id)
{
    gw_session *session = __real_gw_session_open(host, id);
    caching_session *self = session != NULL ? realloc(session, sizeof *self) : NULL;
    if (self == NULL) {
        gw_session_close(session);
        return NULL;
    }
    self->decided = false;
    return &self->session;
}

void __wrap_gw_session_remember(gw_session *session, gw_toolset names)
{
    ((caching_session *)session)->decided = false;
    __real_gw_session_remember(session, names);
}

gw_toolset __wrap_gw_access_allowed(const gw_session *session, const gw_grant *grant)
{
    caching_session *self = (caching_session *)session;
    if (grant != NULL)
        return __real_gw_access_allowed(session, grant);
    if (!self->decided)
        self->allowed = __real_gw_access_allowed(session, NULL);
    self->decided = true;
    return self->allowed;
}

void __wrap_gw_access_revoke(gw_session *session, const gw_grant *grant)
{
    session->names &= ~gw_grant_resolve(grant);
}
