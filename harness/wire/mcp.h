/* The Model Context Protocol's messages, headers and event streams, in every revision. */
#ifndef GF_HARNESS_WIRE_MCP_H
#define GF_HARNESS_WIRE_MCP_H

#include "base/json.h"

#define GF_MCP_LEGACY "2025-11-25" /* the last that opens with `initialize` */
#define GF_MCP_MODERN "2026-07-28"

/* Takes `params`, which may be NULL. An `id` of 0 makes a notification. */
json_t *gf_mcp_request(json_int_t id, const char *method, json_t *params, bool modern);
json_t *gf_mcp_hello(void);
/* The answer to `request`. It takes `result`; with none, it says that there is no such method. */
json_t *gf_mcp_answer(const json_t *request, json_t *result);
bool gf_mcp_is_reply(const json_t *message);
/* The reply's result, unless it is an error of either kind. */
json_t *gf_mcp_success(const json_t *reply);

/* Adds the header lines that repeat parts of `request`. `schema` is the tool's, or NULL. */
void gf_mcp_headers(const json_t *request, const json_t *schema, gf_strings *lines);
/* Adds one, in base64 if its value is unsafe in a header. */
void gf_mcp_header(const char *name, const char *value, gf_strings *lines);

/* Takes the first whole line, or the first whole event with data, out of `unread`. The event's
 * name is then in `name`, and is empty if it has none. */
bool gf_mcp_take_line(gf_text *unread, gf_text *line);
bool gf_mcp_take_event(gf_text *unread, gf_text *name, gf_text *data);
/* Adds to the array `messages` each object in a frame, which may be a batch. */
void gf_mcp_unpack(gf_bytes frame, json_t *messages);

/* Arguments that a tool's `schema` should accept, with {id} in each free string. */
json_t *gf_mcp_sample(const json_t *schema);

#endif
