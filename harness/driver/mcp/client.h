/* An MCP client over stdio, Streamable HTTP or the older event stream. One thread serves them all.
 */
#ifndef GF_HARNESS_DRIVER_MCP_CLIENT_H
#define GF_HARNESS_DRIVER_MCP_CLIENT_H

#include "harness/driver/mcp/http.h"

/* Takes `process`, which is NULL if there is a `url`. */
gf_mcp_client *gf_mcp_client_new(gf_mcp_hub *hub, const char *url, const json_t *headers,
                                 gf_mcp_process *process);
/* Whether the server took it in that dialect. It may open again. */
bool gf_mcp_client_open(gf_mcp_client *client, gf_mcp_dialect dialect, double seconds);
/* Opens the stream on which a server may speak unasked. */
void gf_mcp_client_listen(gf_mcp_client *client);
/* With `seconds` above 0 it first tells the server. Its calls end too. Takes NULL. */
void gf_mcp_client_close(gf_mcp_client *client, double seconds);

/* Takes `params`. `manner` may be NULL. */
gf_mcp_call *gf_mcp_send(gf_mcp_client *client, const char *method, json_t *params,
                         const gf_mcp_manner *manner);
/* Whether it is done. */
bool gf_mcp_wait(gf_mcp_call *call, double seconds);
void gf_mcp_call_free(gf_mcp_call *call);
/* All three. Returns the reply, which the caller releases, or NULL. */
json_t *gf_mcp_ask(gf_mcp_client *client, const char *method, json_t *params,
                   const gf_mcp_manner *manner, double seconds);
/* The items of every page of "tools", "prompts" or "resources". NULL if a later page failed, or
 * there were too many.
 */
json_t *gf_mcp_list(gf_mcp_client *client, const char *kind, const gf_mcp_manner *manner,
                    double seconds);

/* Does what is pending, after at most `seconds` of waiting. False once all waiting is to end. */
bool gf_mcp_pump(gf_mcp_hub *hub, double seconds);
/* Its clients must be closed. */
void gf_mcp_hub_clear(gf_mcp_hub *hub);

#endif
