/* The client of the file format: req_NNNNNN, answered by res_NNNNNN. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "harness/runtime/client.h"
#include "harness/runtime/context.h"

enum { SPARE_ROUNDS = 16, POLL_MICROSECONDS = 1000, CHUNK = 1 << 14 };

typedef struct client {
    const gf_endpoint *endpoint;
    unsigned patience_ms;
    int folder;
    bool sent_raw; /* which may have given a later request's `seq` as its own */
    gf_text text;
} client;

typedef struct file_name {
    char text[24];
} file_name;

static file_name name_of(const char *kind, const gf_request *request, const char *suffix)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%s_%06u%s", kind, request->id, suffix);
    return name;
}

static bool exists(const client *self, file_name name)
{
    return faccessat(self->folder, name.text, F_OK, 0) == 0;
}

static size_t count_waiting(const client *self, const gf_request_group *group)
{
    const char *token = self->endpoint->token;
    size_t waiting = 0;
    for (size_t i = 0; i < group->count; i++) {
        const gf_request *request = group->items[i];
        bool owed = gf_client_is_well_formed(request) && request->token == GF_TOKEN_RIGHT &&
                    (token == NULL || token[0] != '\0');
        waiting += exists(self, name_of("req", request, "")) ||
                   (owed && !exists(self, name_of("res", request, "")));
    }
    return waiting;
}

/* A second round shows whether a request that was answered is run again. The rounds are bounded,
 * since a server that never removes a request always has something to do. */
static void pump(const client *self, const gf_request_group *group)
{
    for (size_t round = 0; round < SPARE_ROUNDS + group->count; round++)
        if (!gf_client_pump(self->endpoint) || (round > 0 && count_waiting(self, group) == 0))
            return;
}

static void await(const client *self, const gf_request_group *group)
{
    if (self->endpoint->pump != NULL)
        return pump(self, group);
    double deadline = 0;
    for (size_t waiting, fewest = SIZE_MAX; (waiting = count_waiting(self, group)) > 0;) {
        if (waiting < fewest)
            deadline = gf_client_deadline(self->patience_ms, fewest = waiting);
        if (gf_clock_now() >= deadline)
            return;
        usleep(POLL_MICROSECONDS);
    }
}

static bool write_draft(const client *self, file_name name, gf_bytes data)
{
    int fd = openat(self->folder, name.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = fd >= 0 && gf_file_send(fd, data);
    if (fd >= 0)
        close(fd);
    return written;
}

static bool post(client *self, const gf_request *request)
{
    self->text.size = 0;
    gf_client_encode(&gf_wire_files, self->endpoint, request, &self->text);

    gf_bytes data = gf_text_bytes(&self->text);

    file_name draft = name_of("req", request, ".tmp"), final = draft;
    *strchr(final.text, '.') = '\0';
    if (self->sent_raw)
        unlinkat(self->folder, name_of("res", request, "").text, 0);
    self->sent_raw |= request->raw.data != NULL;
    if (request->inject == GF_INJECT_REPLY_FAILS) {
        /* Unlike a permission, a folder in the way stops root too. */
        mkdirat(self->folder, name_of("res", request, "").text, S_IRWXU);
        mkdirat(self->folder, name_of("res", request, ".tmp").text, S_IRWXU);
    }
    if (request->framing == GF_FRAME_SPLIT &&
        write_draft(self, draft, (gf_bytes){data.data, data.size / 2}))
        await(self, &(gf_request_group){0});
    return write_draft(self, draft, data) &&
           renameat(self->folder, draft.text, self->folder, final.text) == 0;
}

static void read_reply(client *self, file_name name)
{
    int fd = openat(self->folder, name.text, O_RDONLY | O_CLOEXEC);
    char chunk[CHUNK];
    for (ssize_t size; fd >= 0 && (size = read(fd, chunk, sizeof chunk)) > 0;)
        gf_text_append(&self->text, chunk, (size_t)size);
    if (fd >= 0)
        close(fd);
}

/* Only a file can be unlinked, and only a file is a reply. */
static void collect(client *self, const gf_request *request)
{
    file_name name = name_of("res", request, "");
    self->text.size = 0;
    gf_text_add(&self->text, "");
    /* Opening and reading it would slow a search down. */
    bool wanted =
        self->endpoint->on_reply != NULL || gf_is_confirming() ||
        (gf_context_current() != NULL && gf_policy_reads_replies(gf_context_current()->policy));
    if (wanted)
        read_reply(self, name);
    if (unlinkat(self->folder, name.text, 0) == 0)
        gf_client_answered(self->endpoint, request, wanted ? self->text.data : NULL);
}

/* A later execution in this folder must not be served this one's requests, nor be blocked.
 * readdir() would take 32 kB of a sanitizer's heap for each execution. */
static void tidy(const client *self)
{
    _Alignas(struct dirent64) char entries[CHUNK];
    for (ssize_t size; (size = getdents64(self->folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;
            if ((strncmp(entry->d_name, "req_", 4) == 0 ||
                 strncmp(entry->d_name, "res_", 4) == 0) &&
                unlinkat(self->folder, entry->d_name, 0) != 0)
                unlinkat(self->folder, entry->d_name, AT_REMOVEDIR);
            at += entry->d_reclen;
        }
    }
    close(self->folder);
}

static bool send_all(client *self, gf_execution *execution)
{
    gf_request_group group = {0};
    bool ok = true;
    while (ok && gf_client_take(execution, &group)) {
        for (size_t i = 0; ok && i < group.count; i++)
            ok = post(self, group.items[i]);
        if (ok)
            await(self, &group);
        for (size_t i = 0; ok && i < group.count; i++)
            collect(self, group.items[i]);
    }
    free(group.items);
    return ok;
}

void gf_client_files(gf_execution *execution, const gf_endpoint *endpoint)
{
    if (endpoint->path == NULL) {
        gf_adapter_fail("gf_client_files() needs the folder for requests as the endpoint's path");
        return;
    }
    gf_client_enter(endpoint);
    client self = {endpoint, execution->patience_ms,
                   .folder = open(endpoint->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (self.folder < 0 || !send_all(&self, execution))
        gf_adapter_fail("cannot write a request in %s: %s", endpoint->path, strerror(errno));
    if (self.folder >= 0)
        tidy(&self);
    gf_text_clear(&self.text);
    gf_client_leave(endpoint);
}
