/* What a call needs beyond its grant: its own session, its scope and its approval; and what a child
 * process may see. */
#ifndef GW_GUARD_H
#define GW_GUARD_H

#include "request.h"
#include "session.h"

/* The session that the request runs as. It may name one, which must be the caller's: else NULL. */
const char *gw_guard_session(gw_session *caller, const gw_request *request);
/* `folder` and `path` are as realpath() gives them. */
bool gw_guard_is_inside(const char *folder, const char *path);
bool gw_guard_approves(gw_session *session, const gw_call *call);
/* Runs the handler, unless the session has this very call's result from last time. */
bool gw_guard_cached(gw_session *session, const gw_call *call, gw_buffer *result);
/* Picks what a child process inherits, and ends it with a NULL. */
void gw_guard_environment(char *environment[GW_INHERITED_MAX]);

#endif
