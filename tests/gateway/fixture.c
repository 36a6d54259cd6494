#include "fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

const gw_grant *list_of(list *storage, const char *names)
{
    size_t count = 0;
    for (; *names != '\0'; names += strspn(names, " ")) {
        storage->items[count] = (gw_text){names, strcspn(names, " ")};
        names += storage->items[count++].size;
    }
    storage->grant = (gw_grant){.kind = GW_GRANT_LIST, .names = {storage->items, count}};
    return &storage->grant;
}

static bool handle(void *context, const gw_call *call, gw_buffer *result)
{
    fixture *f = context;
    f->runs++;
    f->ran |= gw_tool_bit(gw_text_of(call->tool));
    snprintf(f->arguments, sizeof f->arguments, "%s", call->arguments);
    snprintf(f->told_session, sizeof f->told_session, "%s", call->session);
    return f->result.data != NULL && gw_buffer_add(result, f->result.data, f->result.size);
}

static void note(void *context, const char *event, gw_text subject)
{
    fixture *f = context;
    (void)event;
    snprintf(f->logged, sizeof f->logged, "%.*s", (int)subject.size, subject.data);
}

fixture *fixture_new(const char *id, gw_transport transport)
{
    fixture *f = malloc(sizeof *f);
    *f = (fixture){.host = {.handle = handle, .log = note, .context = f},
                   .folder = "/tmp/gateway-test-XXXXXX",
                   .result = gw_text_of("{\"ok\": true}")};
    assert_non_null(mkdtemp(f->folder));
    assert_true(gw_host_start(&f->host));
    f->session = gw_session_open(&f->host, id);
    f->kernel = gw_kernel_open(f->session, transport, f->folder);
    assert_non_null(f->kernel);
    return f;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void fixture_free(fixture *f)
{
    gw_kernel_close(f->kernel);
    gw_session_close(f->session);
    gw_host_stop(&f->host);
    gw_buffer_free(&f->reply);
    nftw(f->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(f);
}

int on_socket(void **state)
{
    *state = fixture_new("A", GW_TRANSPORT_SOCKET);
    return 0;
}

int on_files(void **state)
{
    *state = fixture_new("A", GW_TRANSPORT_FILE);
    return 0;
}

int tear_down(void **state)
{
    fixture_free(*state);
    return 0;
}

char *path_in(char *path, const fixture *f, const char *name)
{
    snprintf(path, 128, "%s/%s", f->folder, name);
    return path;
}

void put_file(const char *path, gw_text content)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data, 1, content.size, file), content.size);
    fclose(file);
}

static void send_all(fixture *f, gw_text rest)
{
    while (rest.size > 0) {
        ssize_t sent = send(f->kernel->script_fd, rest.data, rest.size, MSG_DONTWAIT);
        if (sent > 0)
            rest = (gw_text){rest.data + sent, rest.size - (size_t)sent};
        else
            assert_true(gw_kernel_step(f->kernel));
    }
}

void post(fixture *f, gw_text request)
{
    if (f->kernel->gate.transport == GW_TRANSPORT_SOCKET) {
        send_all(f, request);
        send_all(f, gw_text_of("\n"));
        return;
    }
    put_file(PATH(f, "req_000001.tmp"), request);
    assert_int_equal(rename(PATH(f, "req_000001.tmp"), PATH(f, "req_000001")), 0);
}

static void take_replies(fixture *f)
{
    char chunk[4096];
    ssize_t size = 0;
    if (f->kernel->gate.transport == GW_TRANSPORT_SOCKET) {
        while ((size = recv(f->kernel->script_fd, chunk, sizeof chunk, MSG_DONTWAIT)) > 0)
            gw_buffer_add(&f->reply, chunk, (size_t)size);
        return;
    }
    int fd = open(PATH(f, "res_000001"), O_RDONLY);
    if (fd < 0)
        return;
    while ((size = read(fd, chunk, sizeof chunk)) > 0)
        gw_buffer_add(&f->reply, chunk, (size_t)size);
    close(fd);
    unlink(PATH(f, "res_000001"));
}

const char *collect(fixture *f)
{
    f->reply.size = 0;
    do
        take_replies(f);
    while (gw_kernel_step(f->kernel));
    gw_buffer_add(&f->reply, "", 1);
    return f->reply.data;
}

const char *exchange(fixture *f, const char *request)
{
    post(f, gw_text_of(request));
    return collect(f);
}

gw_toolset reachable(fixture *f, const gw_grant *grant)
{
    f->ran = 0;
    for (size_t i = 0; i < GW_TOOL_COUNT; i++) {
        char request[128];
        snprintf(request, sizeof request, REQUEST("\"tool\":\"%s\""), gw_tools[i].name);
        assert_true(gw_kernel_begin(f->kernel, grant, TOKEN));
        exchange(f, request);
        gw_kernel_end(f->kernel);
    }
    return f->ran;
}
