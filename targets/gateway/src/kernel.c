#include "kernel.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static bool uses_files(const gw_kernel *kernel)
{
    return kernel->gate.transport == GW_TRANSPORT_FILE;
}

static bool connect_script(gw_kernel *kernel, const char *folder)
{
    if (uses_files(kernel)) {
        kernel->folder = opendir(folder);
        return kernel->folder != NULL;
    }
    /* A pair has no name, so no other process can connect to it. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    kernel->socket.fd = ends[0];
    kernel->script_fd = ends[1];
    return true;
}

gw_kernel *gw_kernel_open(gw_session *session, gw_transport transport, const char *folder)
{
    gw_kernel *kernel = malloc(sizeof *kernel);
    if (kernel == NULL)
        return NULL;
    *kernel = (gw_kernel){.gate = {.session = session, .transport = transport}, .script_fd = -1};
    if (connect_script(kernel, folder))
        return kernel;
    free(kernel);
    return NULL;
}

void gw_kernel_close(gw_kernel *kernel)
{
    if (kernel == NULL)
        return;
    gw_gate_close(&kernel->gate);
    if (uses_files(kernel)) {
        closedir(kernel->folder);
    } else {
        gw_socket_close(&kernel->socket);
        close(kernel->script_fd);
    }
    free(kernel);
}

bool gw_kernel_begin(gw_kernel *kernel, const gw_grant *grant, const char *token)
{
    /* What an earlier script left unserved must not run under this one's grant. */
    if (uses_files(kernel))
        gw_files_discard(kernel->folder);
    else if (kernel->executions > 0)
        gw_socket_discard(&kernel->socket);
    kernel->executions++;
    return gw_gate_open(&kernel->gate, grant, token);
}

bool gw_kernel_step(gw_kernel *kernel)
{
    return uses_files(kernel) ? gw_files_step(kernel->folder, &kernel->gate)
                              : gw_socket_step(&kernel->socket, &kernel->gate);
}

void gw_kernel_serve(gw_kernel *kernel, int stop_fd)
{
    if (uses_files(kernel))
        gw_files_serve(kernel->folder, &kernel->gate, stop_fd);
    else
        gw_socket_serve(&kernel->socket, &kernel->gate, stop_fd);
}

void gw_kernel_end(gw_kernel *kernel)
{
    gw_gate_close(&kernel->gate);
}
