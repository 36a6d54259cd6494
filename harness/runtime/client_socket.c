/* The client of the socket format: a JSON object a line, and a line in reply. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/runtime/client.h"

enum { ROUNDS_MAX = 10000, CHUNK = 1 << 14 };

typedef struct client {
    const gf_endpoint *endpoint;
    unsigned patience_ms;
    int fd; /* -1 if nobody listens */
    gf_text received;
    size_t lines; /* in `received` */
} client;

/* False if the adapter gave a path where there is no socket. */
static bool connect_to(client *self, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    self->fd = -1;
    if (strlen(path) < sizeof address.sun_path) {
        memcpy(address.sun_path, path, strlen(path) + 1);
        self->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    }
    if (self->fd >= 0 && connect(self->fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    int cause = errno;
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
    if (cause != ECONNREFUSED) /* a server that is gone is the target's fault */
        gf_adapter_fail("cannot reach %s: %s", path, strerror(cause));
    return cause == ECONNREFUSED;
}

/* Returns how much has come, or -1 once the server has hung up. */
static ssize_t receive(client *self)
{
    char chunk[CHUNK];
    for (ssize_t total = 0;;) {
        ssize_t size = recv(self->fd, chunk, sizeof chunk, MSG_DONTWAIT);
        if (size <= 0)
            return size < 0 && (errno == EAGAIN || errno == EINTR) ? total : -1;
        gf_text_append(&self->received, chunk, (size_t)size);
        for (char *at = chunk; (at = memchr(at, '\n', (size_t)(chunk + size - at))) != NULL; at++)
            self->lines++;
        total += size;
        if (size < CHUNK)
            return total;
    }
}

static bool await(const client *self, gf_bytes unsent, size_t expected, double deadline)
{
    /* After half a request no reply is due, but the server should get to read that half. */
    double left = unsent.size > 0 || self->lines < expected ? deadline - gf_clock_now() : 0.001;
    struct pollfd watched = {self->fd, unsent.size > 0 ? POLLIN | POLLOUT : POLLIN, 0};
    return left > 0 && poll(&watched, 1, (int)(left * 1000 + 0.999)) != 0;
}

/* Sends `data` and takes the replies that are due. Both at once, or full buffers would jam. */
static void exchange(client *self, gf_bytes data, size_t expected)
{
    bool pumped = self->endpoint->pump != NULL;
    double deadline = 0;
    size_t answered = SIZE_MAX;
    for (int round = 0; self->fd >= 0 && (!pumped || round < ROUNDS_MAX); round++) {
        if (!pumped && self->lines != answered && (round == 0 || self->lines < expected))
            deadline = gf_client_deadline(self->patience_ms,
                                          expected > self->lines ? expected - self->lines : 0);
        answered = self->lines;
        ssize_t sent =
            data.size > 0 ? send(self->fd, data.data, data.size, MSG_DONTWAIT | MSG_NOSIGNAL) : 0;
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return;
        if (sent > 0)
            data = (gf_bytes){data.data + sent, data.size - (size_t)sent};
        bool busy = pumped ? gf_client_pump(self->endpoint) : await(self, data, expected, deadline);
        ssize_t received = receive(self);
        if (received < 0 || (!busy && received == 0) || (data.size == 0 && self->lines >= expected))
            return;
    }
}

/* Adds a line for each request, and drops from the batch those that would be blank. */
static void encode_group(const client *self, gf_request_group *group, gf_text *data)
{
    size_t kept = 0;
    for (size_t i = 0; i < group->count; i++) {
        size_t start = data->size;
        gf_client_encode(&gf_wire_lines, self->endpoint, group->items[i], data);

        for (size_t at = start; at < data->size; at++)
            if (data->data[at] == '\n')
                data->data[at] = ' ';
        if (start + strspn(data->data + start, " \t\r\v\f") == data->size) {
            data->size = start;
            continue;
        }
        gf_text_add(data, "\n");
        group->items[kept++] = group->items[i];
    }
    group->count = kept;
}

/* Replies carry no number. When some are missing, the doubt goes to the server: those that came
 * are taken to answer the well-formed requests. */
static void match_replies(client *self, const gf_request_group *group)
{
    bool short_of_replies = self->lines < group->count;
    gf_text_add(&self->received, "");
    char *line = self->received.data, *end = line + self->received.size;
    for (size_t i = 0; i < 2 * group->count && self->lines > 0; i++) {
        const gf_request *request = group->items[i % group->count];
        bool deferred = short_of_replies && !gf_client_is_well_formed(request);
        if (deferred != (i >= group->count))
            continue;
        char *newline = memchr(line, '\n', (size_t)(end - line));
        *newline = '\0';
        gf_client_answered(self->endpoint, request, line);
        line = newline + 1;
        self->lines--;
    }
    for (; self->lines > 0; self->lines--)
        line = (char *)memchr(line, '\n', (size_t)(end - line)) + 1;
    self->received.size = (size_t)(end - line);
    memmove(self->received.data, line, self->received.size);
}

static void send_group(client *self, gf_request_group *group, gf_text *data)
{
    data->size = 0;
    encode_group(self, group, data);
    if (group->count == 0)
        return;
    size_t half = group->items[group->count - 1]->framing == GF_FRAME_SPLIT ? data->size / 2 : 0;
    if (half > 0)
        exchange(self, (gf_bytes){data->data, half}, 0);
    exchange(self, (gf_bytes){data->data + half, data->size - half}, group->count);
    match_replies(self, group);
}

void gf_client_socket(gf_execution *execution, const gf_endpoint *endpoint)
{
    gf_client_enter(endpoint);
    client self = {endpoint, execution->patience_ms, .fd = endpoint->fd};
    gf_request_group group = {0};
    gf_text data = {0};
    if (endpoint->path == NULL || connect_to(&self, endpoint->path))
        while (gf_client_take(execution, &group))
            send_group(&self, &group, &data);
    if (endpoint->path != NULL && self.fd >= 0)
        close(self.fd);
    free(group.items);
    gf_text_clear(&data);
    gf_text_clear(&self.received);
    gf_client_leave(endpoint);
}
