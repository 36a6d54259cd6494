/* The one way from a request to a handler. Both transports take it. */
#ifndef GW_DISPATCH_H
#define GW_DISPATCH_H

#include "gate.h"

/* Checks `request`, runs it if it passes, and adds one line of JSON to `reply`: the result, or
 * {"error": ...}. False when memory for the reply runs out. */
bool gw_dispatch(gw_gate *gate, gw_request *request, gw_buffer *reply);

#endif
