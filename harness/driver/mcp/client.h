/* An MCP client over stdio, Streamable HTTP or the older event stream. One thread serves them all.
 */
#ifndef GF_HARNESS_DRIVER_MCP_CLIENT_H
#define GF_HARNESS_DRIVER_MCP_CLIENT_H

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
/* Closes the connections that requests have shared. */
void gf_mcp_hang_up(gf_mcp_hub *hub);
/* Its clients must be closed. */
void gf_mcp_hub_clear(gf_mcp_hub *hub);

/* Between client.c and http.c. */
void gf_mcp_deliver(gf_mcp_client *client, gf_bytes frame, gf_mcp_call *own);
/* Takes `body`; without one it is `verb` alone. `call` may be NULL. */
void gf_mcp_http_start(gf_mcp_client *client, const char *verb, json_t *body,
                       const gf_mcp_manner *manner, gf_mcp_call *call);
void gf_mcp_http_attend(gf_mcp_hub *hub);
/* Ends the transfers of `call`, or if that is NULL of `client`. Returns whether there were any. */
bool gf_mcp_http_abort(gf_mcp_client *client, const gf_mcp_call *call);

#endif
