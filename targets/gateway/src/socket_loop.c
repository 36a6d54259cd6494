#include "socket_loop.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "dispatch.h"

enum { CHUNK_BYTES = 8192, UNSENT_MAX_BYTES = 4 << 20 };

static bool should_retry(void)
{
    return errno == EAGAIN || errno == EINTR;
}

/* A peer that takes no replies is not read from, which bounds the memory that it can hold. */
static bool wants_input(const gw_socket *server, const gw_gate *gate)
{
    return gate->open && !server->ended && server->unsent.size < UNSENT_MAX_BYTES;
}

/* One byte past the limit is enough for the parser to refuse the line, so no more is kept. */
static bool keep(gw_socket *server, const char *data, size_t size)
{
    size_t room = GW_REQUEST_MAX_BYTES + 1 - server->line.size;
    return gw_buffer_add(&server->line, data, size < room ? size : room);
}

static bool answer_line(gw_socket *server, gw_gate *gate)
{
    gw_request request = gw_request_parse((gw_text){server->line.data, server->line.size});
    bool answered = gw_dispatch(gate, &request, &server->unsent);
    gw_request_free(&request);
    server->line.size = 0;
    return answered;
}

/* False when memory runs out. */
static bool consume(gw_socket *server, gw_gate *gate, const char *next, const char *end)
{
    const char *newline = NULL;
    while (gate->open && (newline = memchr(next, '\n', (size_t)(end - next))) != NULL) {
        if (!keep(server, next, (size_t)(newline - next)) || !answer_line(server, gate))
            return false;
        next = newline + 1;
    }
    return keep(server, next, (size_t)(end - next));
}

static bool receive(gw_socket *server, gw_gate *gate)
{
    char chunk[CHUNK_BYTES];
    ssize_t size = recv(server->fd, chunk, sizeof chunk, MSG_DONTWAIT);
    if (size < 0 && should_retry())
        return false;
    server->ended = size <= 0 || !consume(server, gate, chunk, chunk + size);
    return size > 0;
}

static bool flush(gw_socket *server)
{
    gw_buffer *unsent = &server->unsent;
    ssize_t size = send(server->fd, unsent->data, unsent->size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0 && should_retry())
        return false;
    gw_buffer_drop(unsent, size < 0 ? unsent->size : (size_t)size);
    return true;
}

bool gw_socket_step(gw_socket *server, gw_gate *gate)
{
    bool received = wants_input(server, gate) && receive(server, gate);
    bool sent = server->unsent.size > 0 && flush(server);
    return received || sent;
}

void gw_socket_serve(gw_socket *server, gw_gate *gate, int stop_fd)
{
    for (;;) {
        int events = (wants_input(server, gate) ? POLLIN : 0) | (server->unsent.size ? POLLOUT : 0);
        struct pollfd waits[] = {{stop_fd, POLLIN, 0}, {server->fd, (short)events, 0}};
        if (events == 0 || (poll(waits, 2, -1) < 0 && errno != EINTR) || waits[0].revents != 0)
            return;
        gw_socket_step(server, gate);
    }
}

void gw_socket_discard(gw_socket *server)
{
    server->line.size = 0;
    /* Counted first, so that a peer that never stops writing cannot keep us here. */
    int waiting = 0;
    if (ioctl(server->fd, FIONREAD, &waiting) != 0)
        return;
    char chunk[CHUNK_BYTES];
    ssize_t size = 0;
    while (waiting > 0 && (size = recv(server->fd, chunk, sizeof chunk, MSG_DONTWAIT)) > 0)
        waiting -= (int)size;
}

void gw_socket_close(gw_socket *server)
{
    close(server->fd);
    gw_buffer_free(&server->line);
    gw_buffer_free(&server->unsent);
}
