#include "harness/runtime/protocol/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>

gf_channel *gf_channel_map(int fd)
{
    void *memory = mmap(NULL, sizeof(gf_channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void gf_channel_unmap(gf_channel *channel)
{
    if (channel != NULL)
        munmap(channel, sizeof *channel);
}

void gf_message_send(int fd, json_t *message)
{
    char *body = json_dumps(message, JSON_COMPACT);
    gf_text line = {0};
    gf_text_printf(&line, "%s\n", body ? body : "");
    for (size_t sent = 0; sent < line.size;) {
        ssize_t size = send(fd, line.data + sent, line.size - sent, MSG_NOSIGNAL);
        if (size < 0 && errno != EINTR)
            break; /* nobody is left to tell */
        sent += size > 0 ? (size_t)size : 0;
    }
    gf_text_clear(&line);
    free(body);
    json_decref(message);
}

void gf_message_refuse(int fd, const char *why)
{
    json_t *message = json_object();
    gf_json_set(message, "error", why);
    gf_message_send(fd, message);
}
