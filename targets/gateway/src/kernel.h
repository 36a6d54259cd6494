/* A sandbox's server. It serves one execution, or is kept to serve one after another. */
#ifndef GW_KERNEL_H
#define GW_KERNEL_H

#include "file_loop.h"
#include "socket_loop.h"

typedef struct gw_kernel {
    gw_gate gate;
    unsigned executions;
    gw_socket socket;
    int script_fd; /* the end of the socket that the script inherits; -1 on the file transport */
    DIR *folder;   /* NULL on the socket transport */
} gw_kernel;

/* `folder` is for request files. On failure returns NULL and sets errno. */
gw_kernel *gw_kernel_open(gw_session *session, gw_transport transport, const char *folder);
void gw_kernel_close(gw_kernel *kernel);

/* Starts an execution, with a grant (as for gw_access_allowed), a token and a budget of its own.
 * On failure sets errno. */
bool gw_kernel_begin(gw_kernel *kernel, const gw_grant *grant, const char *token);
/* Does what can be done without blocking. Returns whether there was anything. */
bool gw_kernel_step(gw_kernel *kernel);
/* Blocks, and serves until `stop_fd` becomes readable or the script shuts its socket. */
void gw_kernel_serve(gw_kernel *kernel, int stop_fd);
void gw_kernel_end(gw_kernel *kernel);

#endif
