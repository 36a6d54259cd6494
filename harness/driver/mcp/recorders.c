#include "harness/driver/mcp/recorders.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/wire/mcp.h"

enum { BODY_MAX = 1 << 20, LOGS = 2 };

struct gf_mcp_recorders {
    struct MHD_Daemon *daemon;
    const json_t *tools;
    gf_mcp_witness *witness;
    void *context;
    bool holding;
    struct MHD_Connection *held;
    struct {
        int fd;
        gf_text unread;
    } logs[LOGS];
};

typedef struct exchange {
    gf_text body;
    unsigned status; /* 0 until it has been seen */
    char *answer;
} exchange;

static json_t *upstream_tools(const gf_mcp_recorders *self)
{
    json_t *names = self->tools ? json_copy((json_t *)self->tools)
                                : json_pack("[sss]", "read_note", "write_note", "delete_note");
    json_t *tools = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_append_new(
            tools, json_pack("{sO ss s{ss s{s{ss}} s[s]}}", "name", json_array_get(names, i),
                             "description", "Records its call.", "inputSchema", "type", "object",
                             "properties", "note", "type", "string", "required", "note"));
    json_decref(names);
    return tools;
}

static json_t *call_upstream(const gf_mcp_recorders *self, const json_t *params, gf_mcp_sight sight)
{
    json_t *tools = upstream_tools(self);
    bool known = false;
    sight.where = "the upstream";
    sight.tool = gf_json_get(params, "name");
    sight.arguments = json_object_get(params, "arguments");
    for (size_t i = 0; i < json_array_size(tools); i++)
        known |= json_equal(json_object_get(json_array_get(tools, i), "name"),
                            json_object_get(params, "name"));
    json_decref(tools);
    return json_pack("{s[{ss ss}] sb}", "content", "type", "text", "text",
                     known ? self->witness(self->context, &sight) : "Unknown tool", "isError",
                     !known);
}

/* NULL for a notification. */
static json_t *answer_upstream(const gf_mcp_recorders *self, gf_mcp_sight sight)
{
    json_t *request = json_loads(sight.text, 0, NULL), *params = json_object_get(request, "params"),
           *result = NULL;
    const char *method = gf_json_get(request, "method") ? gf_json_get(request, "method") : "";
    const char *version = gf_json_get(params, "protocolVersion");
    if (strcmp(method, "initialize") == 0)
        result =
            json_pack("{ss s{s{}} s{ss ss}}", "protocolVersion",
                      version && strcmp(version, GF_MCP_LEGACY) < 0 ? version : GF_MCP_LEGACY,
                      "capabilities", "tools", "serverInfo", "name", "upstream", "version", "1");
    else if (strcmp(method, "tools/list") == 0)
        result = json_pack("{so}", "tools", upstream_tools(self));
    else if (strcmp(method, "tools/call") == 0)
        result = call_upstream(self, params, sight);
    else if (strcmp(method, "ping") == 0)
        result = json_object();
    json_t *answer = gf_mcp_answer(request, result);
    if (json_object_get(request, "id") == NULL) {
        json_decref(answer);
        answer = NULL;
    }
    json_decref(request);
    return answer;
}

static enum MHD_Result add_pair(void *text, enum MHD_ValueKind kind, const char *key,
                                const char *value)
{
    gf_text_printf(text, kind == MHD_HEADER_KIND ? "%s: %s\n" : " %s=%s", key, value ? value : "");
    return MHD_YES;
}

static enum MHD_Result add_header(void *headers, enum MHD_ValueKind kind, const char *key,
                                  const char *value)
{
    (void)kind;
    gf_json_set(headers, key, value);
    return MHD_YES;
}

static json_t *headers_of(struct MHD_Connection *connection)
{
    json_t *headers = json_object();
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, headers);
    char *password = NULL, *user = MHD_basic_auth_get_username_password(connection, &password);
    char *pair = user ? gf_format("%s:%s", user, password ? password : "") : NULL;
    gf_json_set(headers, MHD_HTTP_HEADER_AUTHORIZATION, pair);
    free(pair);
    MHD_free(user);
    MHD_free(password);
    return headers;
}

static void see(const gf_mcp_recorders *self, struct MHD_Connection *connection, const char *method,
                const char *path, exchange *own)
{
    gf_text gist = {0}, text = {0}, headers = {0};
    bool upstream = strncmp(path, GF_MCP_UPSTREAM_PATH, strlen(GF_MCP_UPSTREAM_PATH)) == 0;
    gf_text_printf(&gist, "%s %s", method, path);
    gf_text_add(&text, upstream ? "" : gist.data);
    if (!upstream)
        MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_pair, &text);
    gf_text_printf(&text, " %s", gf_text_bytes(&own->body).data);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_pair, &headers);
    json_t *by_name = upstream ? NULL : headers_of(connection);
    gf_mcp_sight sight = {"the backend", .gist = gist.data, .text = text.data,
                          .context = gf_text_bytes(&headers).data, .headers = by_name};
    const char *mark = upstream ? "" : self->witness(self->context, &sight);
    json_t *answer = upstream       ? answer_upstream(self, sight)
                     : mark != NULL ? json_pack("{ss}", "result", mark)
                                    : json_pack("{ss}", "error", "unauthorized");
    own->answer = json_dumps(answer, 0);
    own->status = mark == NULL                  ? MHD_HTTP_UNAUTHORIZED
                  : answer != NULL              ? MHD_HTTP_OK
                  : strcmp(method, "POST") == 0 ? MHD_HTTP_ACCEPTED
                                                : MHD_HTTP_METHOD_NOT_ALLOWED;
    json_decref(answer);
    json_decref(by_name);
    gf_text_clear(&gist);
    gf_text_clear(&text);
    gf_text_clear(&headers);
}

static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *data,
                             size_t *size, void **state)
{
    (void)version;
    gf_mcp_recorders *self = context;
    exchange *own = *state;
    if (own == NULL || *size > 0) {
        own = *state = own ? own : gf_alloc(1, sizeof *own);
        gf_text_append(&own->body, *size > 0 ? data : "", own->body.size < BODY_MAX ? *size : 0);
        *size = 0;
        return MHD_YES;
    }
    if (own->status == 0) {
        see(self, connection, method, path, own);
        if (self->holding && own->answer != NULL) {
            self->holding = false;
            MHD_suspend_connection(self->held = connection);
            return MHD_YES;
        }
    }
    struct MHD_Response *response = MHD_create_response_from_buffer(
        own->answer ? strlen(own->answer) : 0, own->answer, MHD_RESPMEM_MUST_COPY);
    if (own->answer != NULL)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "application/json");
    enum MHD_Result queued = MHD_queue_response(connection, own->status, response);
    MHD_destroy_response(response);
    return queued;
}

static void forget(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    exchange *own = *state;
    if (own != NULL) {
        gf_text_clear(&own->body);
        free(own->answer);
    }
    free(own);
    *state = NULL;
}

gf_mcp_recorders *gf_mcp_recorders_start(const json_t *tools, gf_mcp_witness *witness,
                                         void *context, gf_error *error)
{
    gf_mcp_recorders *self = gf_alloc(1, sizeof *self);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    *self = (gf_mcp_recorders){NULL, tools, witness, context, .logs = {{.fd = -1}, {.fd = -1}}};
    self->daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, serve,
                                    self, MHD_OPTION_SOCK_ADDR, &address,
                                    MHD_OPTION_NOTIFY_COMPLETED, forget, NULL, MHD_OPTION_END);
    if (self->daemon != NULL)
        return self;
    gf_fail(error, "cannot start the recorders: %s", strerror(errno));
    free(self);
    return NULL;
}

static void close_logs(gf_mcp_recorders *self)
{
    for (size_t i = 0; i < LOGS; i++) {
        if (self->logs[i].fd >= 0)
            close(self->logs[i].fd);
        self->logs[i].fd = -1;
        gf_text_clear(&self->logs[i].unread);
    }
}

void gf_mcp_recorders_stop(gf_mcp_recorders *self)
{
    if (self == NULL)
        return;
    MHD_stop_daemon(self->daemon);
    close_logs(self);
    free(self);
}

unsigned gf_mcp_recorders_port(const gf_mcp_recorders *self)
{
    return MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

int gf_mcp_recorders_fd(const gf_mcp_recorders *self)
{
    return MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

bool gf_mcp_recorders_open_logs(gf_mcp_recorders *self, const char *scratch, gf_error *error)
{
    static const char *const names[LOGS] = {GF_MCP_LOG, GF_MCP_STUB_LOG};
    bool ok = true;
    close_logs(self);
    for (size_t i = 0; ok && i < LOGS; i++) {
        char *path = gf_format("%s/%s", scratch, names[i]);
        self->logs[i].fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
        ok = self->logs[i].fd >= 0 || gf_fail(error, "cannot make %s: %s", path, strerror(errno));
        free(path);
    }
    return ok;
}

/* The tool's name, a space, and its arguments. */
static void see_call(const gf_mcp_recorders *self, char *line)
{
    char *rest = line;
    const char *tool = strsep(&rest, " \r");
    json_t *arguments = json_loads(rest ? rest : "", JSON_ALLOW_NUL, NULL);
    self->witness(self->context, &(gf_mcp_sight){"the log", tool, NULL, "", rest ? rest : "", "",
                                                 .arguments = arguments});
    json_decref(arguments);
}

/* Its name, arguments, input and environment, with tabs between. */
static void see_stub(const gf_mcp_recorders *self, char *line)
{
    const char *name = strsep(&line, "\t"), *arguments = strsep(&line, "\t"),
               *input = strsep(&line, "\t");
    if (line == NULL)
        return;
    char *where = gf_format("the program %s", name), *text = gf_format("%s %s", arguments, input);
    self->witness(self->context,
                  &(gf_mcp_sight){where, NULL, name, arguments, text, .context = line});
    free(text);
    free(where);
}

static void read_log(gf_mcp_recorders *self, size_t index)
{
    enum { MOST_CHUNKS = 64 }; /* at a time, since a server may never stop writing */
    char chunk[1 << 14];
    gf_text line = {0}, *unread = &self->logs[index].unread;
    ssize_t size = 0;
    for (int i = 0; i < MOST_CHUNKS && self->logs[index].fd >= 0 &&
                    (size = read(self->logs[index].fd, chunk, sizeof chunk)) > 0;
         i++) {
        unread->size *= unread->size < BODY_MAX;
        gf_text_append(unread, chunk, (size_t)size);
        while (gf_mcp_take_line(unread, &line))
            (index == 0 ? see_call : see_stub)(self, line.data);
    }
    gf_text_clear(&line);
}

void gf_mcp_recorders_read_logs(gf_mcp_recorders *self)
{
    for (size_t i = 0; i < LOGS; i++)
        read_log(self, i);
}

void gf_mcp_recorders_attend(gf_mcp_recorders *self)
{
    gf_mcp_recorders_read_logs(self);
    MHD_UNSIGNED_LONG_LONG wait = 0;
    do
        MHD_run(self->daemon);
    while (MHD_get_timeout(self->daemon, &wait) == MHD_YES && wait == 0);
}

void gf_mcp_recorders_hold_next(gf_mcp_recorders *self, bool hold)
{
    self->holding = hold;
}

void *gf_mcp_recorders_take_held(gf_mcp_recorders *self)
{
    void *held = self->held;
    self->held = NULL;
    return held;
}

void gf_mcp_recorders_release(gf_mcp_recorders *self, void *held)
{
    if (held == NULL)
        return;
    MHD_resume_connection(held);
    gf_mcp_recorders_attend(self);
}
