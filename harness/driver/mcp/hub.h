/* Clients, their calls, and the hub that waits for them all. */
#ifndef GF_HARNESS_DRIVER_MCP_HUB_H
#define GF_HARNESS_DRIVER_MCP_HUB_H

#include <curl/curl.h>

#include "harness/driver/mcp/process.h"
#include "harness/wire/mcp.h"

enum {
    GF_MCP_CONNECTIONS = 26,
    GF_MCP_FRAME_MAX = 16 << 20,
    GF_MCP_PAGES_MAX = 100,
    GF_MCP_NOT_FOUND = 404
};

typedef struct gf_mcp_client gf_mcp_client;
typedef struct gf_mcp_transfer gf_mcp_transfer;

/* What waits for all clients. Set the first five members, and zero the rest. */
typedef struct gf_mcp_hub {
    void *context;
    void (*hear)(void *context, gf_mcp_client *client, const json_t *message); /* may be NULL */
    bool (*attend)(void *context); /* after each wait; false ends all waiting. May be NULL. */
    int fd;                        /* also wakes it, if above 0 */
    bool verbose;

    CURLM *multi;
    CURLSH *connections[GF_MCP_CONNECTIONS];
    GF_ARRAY(gf_mcp_client *) clients;
    GF_ARRAY(gf_mcp_transfer *) transfers;
    gf_mcp_process *server; /* over HTTP; its owner's */
    json_int_t last_id;
    bool cut;
} gf_mcp_hub;

typedef enum gf_mcp_dialect {
    GF_MCP_HANDSHAKE,
    GF_MCP_STATELESS,
    GF_MCP_EVENT_STREAM,
    GF_MCP_DIALECTS
} gf_mcp_dialect;

typedef struct gf_mcp_call {
    gf_mcp_client *client;
    json_int_t id;
    bool done;     /* nothing more will come */
    long status;   /* of HTTP; 0 if there was none */
    json_t *reply; /* may be NULL */
} gf_mcp_call;

/* It owns its strings, `headers`, `welcome` and `process`. */
struct gf_mcp_client {
    gf_mcp_hub *hub;
    gf_mcp_dialect dialect;
    char *url;      /* NULL over stdio */
    char *endpoint; /* that the event stream named */
    char *moved;    /* where the server redirected it, on the same port */
    char *session, *version;
    json_t *headers, *welcome; /* the second is the result of its opening, or NULL */
    gf_mcp_process *process;
    /* Is given each frame that arrives; `own` is the call whose reply held it, or NULL. */
    void (*deliver)(gf_mcp_client *client, gf_bytes frame, gf_mcp_call *own);
    gf_text unread, unsent;
    GF_ARRAY(gf_mcp_call *) calls;
    json_int_t last_id;
    bool flooded; /* a frame was longer than the limit */
    bool lingers; /* the server keeps a reply's stream open */
    long status;  /* of the last HTTP reply */
};

/* How one request differs from the usual. All zero is the usual. */
typedef struct gf_mcp_manner {
    json_int_t id; /* taken if the client has not used it */
    bool batched, notifies;
    const json_t *headers;        /* in place of the client's */
    const gf_mcp_client *session; /* whose id it carries */
    const char *header_name;      /* for Mcp-Name */
    const json_t *schema;         /* of its tool */
    unsigned connection;          /* requests with the same one, from 1, share a connection */
} gf_mcp_manner;

#endif
