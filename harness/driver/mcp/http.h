/* A client's requests and streams over HTTP. */
#ifndef GF_HARNESS_DRIVER_MCP_HTTP_H
#define GF_HARNESS_DRIVER_MCP_HTTP_H

#include "harness/driver/mcp/hub.h"

/* Takes `body`; without one it is `verb` alone. `call` may be NULL. */
void gf_mcp_http_start(gf_mcp_client *client, const char *verb, json_t *body,
                       const gf_mcp_manner *manner, gf_mcp_call *call);
void gf_mcp_http_attend(gf_mcp_hub *hub);
/* Ends the transfers of `call`, or if that is NULL of `client`. Returns whether there were any. */
bool gf_mcp_http_abort(gf_mcp_client *client, const gf_mcp_call *call);
/* Closes the connections that requests have shared. */
void gf_mcp_hang_up(gf_mcp_hub *hub);

#endif
