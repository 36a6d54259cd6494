/* Which tools a session, its sandbox and its children may use. */
#ifndef GW_ACCESS_H
#define GW_ACCESS_H

#include "session.h"

/* Makes `grant` the session's latest names. */
void gw_access_resolve(gw_session *session, const gw_grant *grant);

/* Takes the tools of `grant` out of the session's latest names. */
void gw_access_revoke(gw_session *session, const gw_grant *grant);

/* What a sandbox may dispatch under `grant`; if that is NULL, under the session's latest names.
 * Both transports, the stubs and the hint all take their answer from here. */
gw_toolset gw_access_allowed(const gw_session *session, const gw_grant *grant);

/* The host's tools whose names contain `query`, granted or not. It changes no grant. */
gw_toolset gw_access_search(gw_session *session, const char *query);

/* Does a child's work in `session`. False if it ended badly. */
typedef bool gw_child(gw_session *session, void *context);

/* Runs `child` with the session's names narrowed to those that it `asked` for, and returns its
 * result. A child passes no grant of its own to an execution. */
bool gw_access_delegate(gw_session *session, const gw_grant *asked, gw_child *child, void *context);

#endif
