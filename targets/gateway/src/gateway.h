/* A small agent gateway with a correct capability boundary. This is all that a host includes.
 *
 *   grant -> access -> gate <- dispatch <- socket_loop, file_loop <- kernel
 *
 * There is no mutable global. What a session may do lives in its gw_session, what an execution
 * may do in its gw_gate, and what a profile reads in its gw_scope. */
#ifndef GW_GATEWAY_H
#define GW_GATEWAY_H

#include "access.h"
#include "guard.h"
#include "kernel.h"
#include "offer.h"
#include "scope.h"

#endif
