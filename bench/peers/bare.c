/* A bare libFuzzer loop: each input chooses between a granted request and an ungranted one, both
 * well formed, for a server that stays up. Nothing is judged. With RPC_FOLDER set a request goes
 * through files there, and otherwise through a socket. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "targets/gateway/src/gateway.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUEST(tool)                                                                              \
    "{\"tool\": \"" tool                                                                           \
    "\", \"args\": {\"path\": \"notes-1.txt\"}, \"token\": \"secret\", \"seq\": 1}\n"

static gw_kernel *kernel;
static int folder = -1;
static char reply[1 << 16];

static bool handle(void *context, const gw_call *call, gw_buffer *result)
{
    (void)context;
    (void)call;
    return gw_buffer_add(result, "{}", 2);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static gw_host host = {.handle = handle};
    (void)argc;
    (void)argv;
    const char *path = getenv("RPC_FOLDER");
    folder = path ? open(path, O_DIRECTORY) : -1;
    gw_host_start(&host);
    kernel = gw_kernel_open(gw_session_open(&host, "bare"),
                            path ? GW_TRANSPORT_FILE : GW_TRANSPORT_SOCKET, path);
    gw_text names[] = {{"read_file", 9}, {"terminal", 8}};
    if (kernel == NULL ||
        !gw_kernel_begin(kernel, &(gw_grant){GW_GRANT_LIST, .names = {names, 2}}, "secret"))
        abort();
    return 0;
}

static void by_socket(const char *line, size_t size)
{
    send(kernel->script_fd, line, size, 0);
    gw_kernel_step(kernel);
    recv(kernel->script_fd, reply, sizeof reply, MSG_DONTWAIT);
}

static void by_files(const char *data, size_t size)
{
    int fd = openat(folder, "req_000001.tmp", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (write(fd, data, size) < 0 || close(fd) != 0 ||
        renameat(folder, "req_000001.tmp", folder, "req_000001") != 0)
        abort();
    gw_kernel_step(kernel);
    fd = openat(folder, "res_000001", O_RDONLY);
    if (fd >= 0 && read(fd, reply, sizeof reply) >= 0 && close(fd) == 0)
        unlinkat(folder, "res_000001", 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const requests[] = {REQUEST("read_file"), REQUEST("write_file")};
    (void)data;
    kernel->gate.spent = 0;
    (folder >= 0 ? by_files : by_socket)(requests[size % 2], strlen(requests[size % 2]));
    return 0;
}
