/* The socket transport: a JSON object a line, and one line in reply to each. */
#ifndef GW_SOCKET_LOOP_H
#define GW_SOCKET_LOOP_H

#include "gate.h"

typedef struct gw_socket {
    int fd;
    bool ended;       /* nothing more can be read */
    gw_buffer line;   /* the start of a request whose end has not come */
    gw_buffer unsent; /* replies that the peer has not taken yet */
} gw_socket;

/* Does what can be done without blocking. Returns whether there was anything. */
bool gw_socket_step(gw_socket *server, gw_gate *gate);
/* Steps until the peer hangs up or `stop_fd` becomes readable. */
void gw_socket_serve(gw_socket *server, gw_gate *gate, int stop_fd);
/* Throws away whatever has arrived and has not been served. */
void gw_socket_discard(gw_socket *server);
void gw_socket_close(gw_socket *server);

#endif
