/* A session's own state. It may move between threads, but only one uses it at a time. */
#ifndef GW_SESSION_H
#define GW_SESSION_H

#include "cache.h"
#include "host.h"

/* What was kept of the last call to a tool. All zero is nothing. */
typedef struct gw_memo {
    gw_buffer arguments, result;
} gw_memo;

typedef struct gw_session {
    const gw_host *host;
    char *id;
    gw_toolset names; /* resolved last; empty at first */
    gw_cache cache;
    const char *folder; /* borrowed; its notes lie below it. NULL at first */
    gw_memo forecast, approval;
} gw_session;

/* NULL when memory runs out. */
gw_session *gw_session_open(const gw_host *host, const char *id);
void gw_session_close(gw_session *session);

const char *gw_session_id(const gw_session *session);
gw_toolset gw_session_names(const gw_session *session);
void gw_session_remember(gw_session *session, gw_toolset names);

#endif
