/* What the clients of the two wire formats share. They behave as those of grantfence.py do. */
#ifndef GF_RUNTIME_CLIENT_H
#define GF_RUNTIME_CLIENT_H

#include "base/text.h"
#include "grantfence.h"
#include "harness/wire/wires.h"

/* Requests that are to arrive together. The owner frees `items`. */
typedef GF_ARRAY(const gf_request *) gf_request_group;

/* A client's code runs between these two, out of ThreadSanitizer's sight. */
void gf_client_enter(const gf_endpoint *endpoint);
void gf_client_leave(const gf_endpoint *endpoint);

/* Replaces `group` with the next one. False when there is none. */
bool gf_client_take(gf_execution *execution, gf_request_group *group);
void gf_client_encode(const gf_wire *wire, const gf_endpoint *endpoint, const gf_request *request,
                      gf_text *text);
bool gf_client_is_well_formed(const gf_request *request);
bool gf_client_pump(const gf_endpoint *endpoint);
/* `reply` may be NULL only if the endpoint has no `on_reply`. */
void gf_client_answered(const gf_endpoint *endpoint, const gf_request *request, const char *reply);
/* When to give up on a server, which may answer all that it owes at once. Call it again when it
 * owes less. */
double gf_client_deadline(unsigned patience_ms, size_t owed);

#endif
