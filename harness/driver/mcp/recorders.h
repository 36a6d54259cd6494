/* What lies behind a server: a backend, an upstream MCP server, a log and stub programs. */
#ifndef GF_HARNESS_DRIVER_MCP_RECORDERS_H
#define GF_HARNESS_DRIVER_MCP_RECORDERS_H

#include "base/json.h"

#define GF_MCP_UPSTREAM_PATH "/gf-upstream/mcp"
/* In the scratch folder. The stub finds the second from the link that it was started by. */
#define GF_MCP_LOG "calls.log"
#define GF_MCP_STUB_LOG "stubs.log"
/* Beside the stubs, with an inode's number after it: a server's own input, which no stub may read.
 */
#define GF_MCP_INPUT_FLAG ".input-"

/* One thing that a recorder saw. */
typedef struct gf_mcp_sight {
    const char *where;       /* "the backend" */
    const char *tool;        /* as the upstream or the log names it; else NULL */
    const char *stub;        /* or NULL */
    const char *gist;        /* a request's method and path, or a stub's arguments */
    const char *text;        /* all that it was sent, but for: */
    const char *context;     /* its headers, or its environment */
    const json_t *arguments; /* with `tool`; may be NULL */
    const json_t *headers; /* of the backend's request, with Basic credentials decoded; else NULL */
} gf_mcp_sight;

/* Returns the mark that the answer is to hold, which lasts until the next call. NULL has
 * the backend refuse the request as unauthorised. */
typedef const char *gf_mcp_witness(void *context, const gf_mcp_sight *sight);

typedef struct gf_mcp_recorders gf_mcp_recorders;

/* `tools` are the upstream's names, or NULL. They must outlive the recorders. */
gf_mcp_recorders *gf_mcp_recorders_start(const json_t *tools, gf_mcp_witness *witness,
                                         void *context, gf_error *error);
void gf_mcp_recorders_stop(gf_mcp_recorders *self);
unsigned gf_mcp_recorders_port(const gf_mcp_recorders *self);
/* It becomes readable when there is something to attend to. */
int gf_mcp_recorders_fd(const gf_mcp_recorders *self);
/* Starts the two logs in `scratch` anew. */
GF_MUST_USE bool gf_mcp_recorders_open_logs(gf_mcp_recorders *self, const char *scratch,
                                            gf_error *error);
void gf_mcp_recorders_read_logs(gf_mcp_recorders *self);
/* That, and it serves what is pending. */
void gf_mcp_recorders_attend(gf_mcp_recorders *self);

/* While it is set, the next request to the backend or the upstream gets no answer. */
void gf_mcp_recorders_hold_next(gf_mcp_recorders *self, bool hold);
/* What was held since then, to be released; or NULL. */
void *gf_mcp_recorders_take_held(gf_mcp_recorders *self);
/* Takes NULL. */
void gf_mcp_recorders_release(gf_mcp_recorders *self, void *held);

#endif
