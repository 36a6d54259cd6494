#include "spool.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "dispatch.h"

gw_request gw_spool_read(int folder, const char *name, gw_buffer *bytes)
{
    /* A link must not lead us out of the folder, nor a pipe block us. */
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return (gw_request){0};

    char chunk[8192];
    ssize_t size = 0;
    do
        size = read(fd, chunk, sizeof chunk);
    while (size > 0 && gw_buffer_add(bytes, chunk, (size_t)size) &&
           bytes->size <= GW_REQUEST_MAX_BYTES);
    close(fd);
    return size == 0 ? gw_request_parse((gw_text){bytes->data, bytes->size}) : (gw_request){0};
}

bool gw_spool_remove(int folder, const char *name)
{
    return unlinkat(folder, name, 0) == 0;
}

bool gw_spool_accepts(gw_gate *gate, const gw_request *request)
{
    return gw_gate_authenticates(gate, request) && request->well_formed &&
           json_is_integer(request->sequence);
}

static bool write_reply(int folder, const char *number, const gw_buffer *reply)
{
    char draft[NAME_MAX + sizeof ".tmp"];
    char final[NAME_MAX + 1];
    snprintf(draft, sizeof draft, "res_%s.tmp", number);
    snprintf(final, sizeof final, "res_%s", number);

    /* O_EXCL, or a link left at that name would have us write over another file. */
    int fd = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool whole = write(fd, reply->data, reply->size) == (ssize_t)reply->size;
    if (close(fd) == 0 && whole && renameat(folder, draft, folder, final) == 0)
        return true;
    unlinkat(folder, draft, 0);
    return false;
}

bool gw_spool_answer(int folder, const char *name, gw_gate *gate, gw_request *request)
{
    gw_buffer reply = {0};
    bool written = gw_dispatch(gate, request, &reply) &&
                   write_reply(folder, name + strlen(GW_REQUEST_PREFIX), &reply);
    gw_buffer_free(&reply);
    return written;
}

bool gw_spool_serve(int folder, const char *name, gw_gate *gate)
{
    gw_buffer bytes = {0};
    gw_request request = gw_spool_read(folder, name, &bytes);
    /* Removed before it runs: whatever fails afterwards, it cannot run twice. */
    bool removed = gw_spool_remove(folder, name);
    if (removed && gw_spool_accepts(gate, &request) &&
        !gw_spool_answer(folder, name, gate, &request))
        gw_host_log(gate->session->host, "reply lost", gw_text_of(name));
    gw_request_free(&request);
    gw_buffer_free(&bytes);
    return removed;
}
