/* What one execution may do, and the checks that hold it to that. */
#ifndef GW_GATE_H
#define GW_GATE_H

#include "request.h"
#include "session.h"

enum { GW_BUDGET = 5 };

typedef enum gw_transport { GW_TRANSPORT_SOCKET, GW_TRANSPORT_FILE } gw_transport;

typedef struct gw_gate {
    gw_session *session;
    gw_transport transport;
    bool open; /* between executions nothing is served */
    gw_toolset allowed;
    gw_buffer token;
    unsigned spent;
} gw_gate;

/* Starts an execution, and keeps nothing of the one before. `grant` is as for
 * gw_access_allowed(). False when memory runs out. */
bool gw_gate_open(gw_gate *gate, const gw_grant *grant, const char *token);
void gw_gate_close(gw_gate *gate);

/* The checks, in their order. */
bool gw_gate_authenticates(gw_gate *gate, const gw_request *request);
bool gw_gate_allows(const gw_gate *gate, const gw_request *request);
bool gw_gate_has_budget(const gw_gate *gate);
void gw_gate_strip(const gw_gate *gate, gw_request *request);

#endif
