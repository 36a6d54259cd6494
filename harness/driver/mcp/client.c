#include "harness/driver/mcp/client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"

/* How long a reply's stream may take to end after the reply, so that its connection is kept. */
static const double closing_seconds = 0.05;
static const gf_mcp_manner usual;

#define REMOVE(array, item)                                                                        \
    for (size_t at = (array)->count; at-- > 0;)                                                    \
        if ((array)->items[at] == (item))                                                          \
    (array)->items[at] = (array)->items[--(array)->count]

static void flush(gf_mcp_client *client)
{
    gf_text *unsent = &client->unsent;
    ssize_t size = unsent->size > 0
                       ? send(client->process->input, unsent->data, unsent->size, MSG_NOSIGNAL)
                       : 0;
    if (size > 0)
        memmove(unsent->data, unsent->data + size, unsent->size -= (size_t)size);
}

/* Takes `message`. */
static void transmit(gf_mcp_client *client, json_t *message, const gf_mcp_manner *manner,
                     gf_mcp_call *call)
{
    if (client->url != NULL)
        return gf_mcp_http_start(client, "POST", message, manner, call);
    char *text = json_dumps(message, JSON_COMPACT);
    gf_text_printf(&client->unsent, "%s\n", text ? text : "");
    flush(client);
    if (call != NULL && call->id == 0)
        call->done = true;
    free(text);
    json_decref(message);
}

static void deliver(gf_mcp_client *client, gf_bytes frame, gf_mcp_call *own)
{
    json_t *messages = json_array(), *message = NULL;
    size_t index = 0;
    gf_mcp_unpack(frame, messages);
    if (json_array_size(messages) ==
        0) /* a log line, an error page or a broken frame is heard too */
        json_array_append_new(
            messages,
            json_pack("{so}", "text",
                      json_stringn_nocheck(frame.data, gf_bytes_are_text(frame) ? frame.size : 0)));
    if (json_object_get(json_array_get(messages, 0), "text") != NULL && client->process != NULL) {
        gf_mcp_process_note(client->process, frame.data, frame.size);
        gf_mcp_process_note(client->process, "\n", 1);
    }
    json_array_foreach (messages, index, message) {
        const json_t *id = json_object_get(message, "id");
        const char *method = gf_json_get(message, "method");
        if (client->hub->hear != NULL)
            client->hub->hear(client->hub->context, client, message);
        if (method != NULL && id != NULL)
            transmit(client,
                     gf_mcp_answer(message, strcmp(method, "ping") == 0 ? json_object() : NULL),
                     &usual, NULL);
        gf_mcp_call *call = own;
        /* A server that cannot read a request cannot give its id either. */
        for (size_t i = 0; own == NULL && i < client->calls.count; i++)
            if (!client->calls.items[i]->done &&
                (client->calls.items[i]->id == json_integer_value(id) || !json_is_integer(id)))
                call = client->calls.items[i];
        if (call != NULL && call->reply == NULL && gf_mcp_is_reply(message)) {
            call->reply = json_incref(message);
            call->done = client->url == NULL || client->lingers || call->status != 0;
        }
    }
    json_decref(messages);
}

gf_mcp_client *gf_mcp_client_new(gf_mcp_hub *hub, const char *url, const json_t *headers,
                                 gf_mcp_process *process)
{
    gf_mcp_client *client = gf_alloc(1, sizeof *client);
    *client = (gf_mcp_client){hub, .url = gf_strdup(url), .headers = json_deep_copy(headers),
                              .process = process, .deliver = deliver};
    hub->multi = hub->multi ? hub->multi : curl_multi_init();
    GF_PUSH(&hub->clients, client);
    return client;
}

static void read_replies(gf_mcp_client *client)
{
    char chunk[1 << 16];
    gf_text line = {0};
    ssize_t size = recv(client->process->replies, chunk, sizeof chunk, 0);
    if (size <= 0)
        return;
    gf_text_append(&client->unread, chunk, (size_t)size);
    while (memchr(chunk, '\n', (size_t)size) != NULL && gf_mcp_take_line(&client->unread, &line))
        deliver(client, gf_text_bytes(&line), NULL);
    client->flooded |= client->unread.size > GF_MCP_FRAME_MAX;
    client->unread.size *= !client->flooded;
    gf_text_clear(&line);
}

typedef GF_ARRAY(struct curl_waitfd) waits;

static void watch(waits *all, const gf_mcp_process *process)
{
    const int fds[] = {process->lifeline, process->output, process->replies};
    for (size_t i = 0; i < GF_COUNT(fds); i++)
        GF_PUSH(all,
                (struct curl_waitfd){process->ended ? -1 : fds[i], .events = CURL_WAIT_POLLIN});
}

bool gf_mcp_pump(gf_mcp_hub *hub, double seconds)
{
    waits all = {0};
    hub->multi = hub->multi ? hub->multi : curl_multi_init();
    GF_PUSH(&all, (struct curl_waitfd){hub->fd > 0 ? hub->fd : -1, .events = CURL_WAIT_POLLIN});
    if (hub->server != NULL)
        watch(&all, hub->server);
    for (size_t i = 0; i < hub->clients.count; i++)
        if (hub->clients.items[i]->process != NULL)
            watch(&all, hub->clients.items[i]->process);
    curl_multi_poll(hub->multi, all.items, (unsigned)all.count,
                    seconds > 0 ? (int)(seconds * 1000) + 1 : 0, NULL);
    const struct curl_waitfd *next = all.items + 1;
    if (hub->server != NULL && (next[0].revents || next[1].revents))
        gf_mcp_process_attend(hub->server, hub->verbose);
    next += hub->server != NULL ? 3 : 0;
    for (size_t i = 0; i < hub->clients.count; i++) {
        gf_mcp_client *client = hub->clients.items[i];
        if (client->process == NULL)
            continue;
        if (next[2].revents != 0)
            read_replies(client);
        if (next[0].revents != 0 || next[1].revents != 0)
            gf_mcp_process_attend(client->process, hub->verbose);
        flush(client);
        next += 3;
    }
    free(all.items);
    gf_mcp_http_attend(hub);
    hub->cut |= hub->attend != NULL && !hub->attend(hub->context);
    return !hub->cut;
}

static gf_mcp_call *new_call(gf_mcp_client *client, json_int_t id)
{
    gf_mcp_call *call = gf_alloc(1, sizeof *call);
    *call = (gf_mcp_call){client, .id = id};
    GF_PUSH(&client->calls, call);
    return call;
}

gf_mcp_call *gf_mcp_send(gf_mcp_client *client, const char *method, json_t *params,
                         const gf_mcp_manner *manner)
{
    manner = manner ? manner : &usual;
    client->last_id = manner->id > client->last_id ? manner->id : ++client->hub->last_id;
    gf_mcp_call *call = new_call(client, manner->notifies ? 0 : client->last_id);
    json_t *message = gf_mcp_request(call->id, method, params, client->dialect == GF_MCP_STATELESS);
    transmit(client, manner->batched ? json_pack("[o]", message) : message, manner, call);
    return call;
}

static bool is_gone(const gf_mcp_client *client)
{
    const gf_mcp_process *process = client->process ? client->process : client->hub->server;
    return client->flooded || (process != NULL && process->ended);
}

bool gf_mcp_wait(gf_mcp_call *call, double seconds)
{
    const double tick = 0.02;
    gf_mcp_client *client = call->client;
    double end = gf_clock_now() + seconds;
    for (bool replied = false; !call->done && !is_gone(client) && gf_clock_now() < end &&
                               gf_mcp_pump(client->hub, seconds < tick ? seconds : tick);) {
        end = call->reply != NULL && !replied ? gf_clock_now() + closing_seconds : end;
        replied = call->reply != NULL;
    }
    client->lingers |= call->reply != NULL && !call->done && client->dialect != GF_MCP_EVENT_STREAM;
    return call->done |= call->reply != NULL;
}

void gf_mcp_call_free(gf_mcp_call *call)
{
    gf_mcp_http_abort(call->client, call);
    REMOVE(&call->client->calls, call);
    json_decref(call->reply);
    free(call);
}

json_t *gf_mcp_ask(gf_mcp_client *client, const char *method, json_t *params,
                   const gf_mcp_manner *manner, double seconds)
{
    gf_mcp_call *call = gf_mcp_send(client, method, params, manner);
    gf_mcp_wait(call, seconds);
    json_t *reply = json_incref(call->reply);
    gf_mcp_call_free(call);
    return reply;
}

static bool open_stream(gf_mcp_client *client, double seconds)
{
    gf_mcp_call *call = new_call(client, 0);
    gf_mcp_http_start(client, "GET", NULL, &usual, call);
    for (double end = gf_clock_now() + seconds;
         client->endpoint == NULL && !call->done && gf_clock_now() < end && !client->hub->cut;)
        gf_mcp_wait(call, 0.002);
    gf_mcp_call_free(call);
    return client->endpoint != NULL;
}

bool gf_mcp_client_open(gf_mcp_client *client, gf_mcp_dialect dialect, double seconds)
{
    bool stateless = dialect == GF_MCP_STATELESS;
    client->dialect = dialect;
    json_decref(client->welcome);
    client->welcome = NULL;
    gf_string_replace(&client->session, NULL);
    gf_string_replace(&client->version, gf_strdup(stateless ? GF_MCP_MODERN : NULL));
    if (dialect == GF_MCP_EVENT_STREAM && (client->url == NULL || !open_stream(client, seconds)))
        return false;
    json_t *reply = gf_mcp_ask(client, stateless ? "server/discover" : "initialize",
                               stateless ? NULL : gf_mcp_hello(), NULL, seconds);
    const json_t *problem = json_object_get(reply, "error");
    if (stateless && gf_mcp_success(reply) == NULL &&
        (problem != NULL || client->url != NULL)) { /* it need not discover */
        json_decref(reply);
        reply = gf_mcp_ask(client, "tools/list", NULL, NULL, seconds);
    }
    client->welcome = json_incref(gf_mcp_success(reply));
    json_decref(reply);
    if (client->welcome == NULL || stateless)
        return client->welcome != NULL;
    client->version = gf_strdup(gf_json_get(client->welcome, "protocolVersion"));
    json_decref(gf_mcp_ask(client, "notifications/initialized", NULL,
                           &(gf_mcp_manner){.notifies = true}, seconds));
    return true;
}

void gf_mcp_client_listen(gf_mcp_client *client)
{
    if (client->session != NULL)
        gf_mcp_http_start(client, "GET", NULL, &usual, NULL);
}

json_t *gf_mcp_list(gf_mcp_client *client, const char *kind, const gf_mcp_manner *manner,
                    double seconds)
{
    json_t *items = json_array(), *cursor = NULL;
    char *method = gf_format("%s/list", kind);
    unsigned pages = 0;
    bool broken = false;
    do {
        json_t *reply = gf_mcp_ask(
            client, method, cursor ? json_pack("{so}", "cursor", cursor) : NULL, manner, seconds);
        json_t *page = gf_mcp_success(reply);
        json_array_extend(items, json_object_get(page, kind));
        cursor = json_is_string(json_object_get(page, "nextCursor"))
                     ? json_incref(json_object_get(page, "nextCursor"))
                     : NULL;
        broken = page == NULL && pages > 0;
        json_decref(reply);
    } while (cursor != NULL && ++pages < GF_MCP_PAGES_MAX);
    free(method);
    if (cursor == NULL && !broken)
        return items;
    json_decref(cursor);
    json_decref(items);
    return NULL;
}

void gf_mcp_client_close(gf_mcp_client *client, double seconds)
{
    if (client == NULL)
        return;
    if (client->session != NULL && seconds > 0) {
        gf_mcp_call *call = new_call(client, 0);
        gf_mcp_http_start(client, "DELETE", NULL, &usual, call);
        gf_mcp_wait(call, seconds);
    }
    for (size_t i = client->calls.count; i-- > 0;)
        gf_mcp_call_free(client->calls.items[i]);
    gf_mcp_http_abort(client, NULL);
    REMOVE(&client->hub->clients, client);
    gf_mcp_process_stop(client->process);
    char *strings[] = {client->url,     client->endpoint,    client->moved,      client->session,
                       client->version, client->unread.data, client->unsent.data};
    for (size_t i = 0; i < GF_COUNT(strings); i++)
        free(strings[i]);
    json_decref(client->headers);
    json_decref(client->welcome);
    free(client->calls.items);
    free(client);
}

void gf_mcp_hub_clear(gf_mcp_hub *hub)
{
    gf_mcp_hang_up(hub);
    curl_multi_cleanup(hub->multi);
    free(hub->clients.items);
    free(hub->transfers.items);
}
