#include "harness/driver/mcp/http.h"

#include <stdlib.h>
#include <string.h>

struct gf_mcp_transfer {
    CURL *curl;
    struct curl_slist *headers;
    gf_mcp_client *client;
    gf_mcp_call *call; /* may be NULL */
    gf_text unread;
    bool stream, ended; /* it is a GET; it has */
    unsigned connection;
};

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    gf_mcp_transfer *transfer = context;
    gf_text_append(&transfer->unread, bytes, size * count);
    transfer->client->flooded |= transfer->unread.size > GF_MCP_FRAME_MAX;
    return transfer->unread.size > GF_MCP_FRAME_MAX ? 0 : size * count;
}

static struct curl_slist *list_headers(const gf_mcp_client *client, const json_t *body,
                                       const gf_mcp_manner *manner)
{
    const gf_mcp_client *session = manner->session ? manner->session : client;
    const char *key = NULL;
    json_t *value = NULL;
    gf_strings lines = {0};
    gf_strings_add(&lines, body ? "Accept: application/json, text/event-stream"
                                : "Accept: text/event-stream");
    gf_strings_add(&lines, body ? "Content-Type: application/json" : "Content-Type:");
    gf_strings_add(&lines, "Expect:");
    json_object_foreach ((json_t *)(manner->headers ? manner->headers : client->headers), key,
                         value)
        GF_PUSH(&lines, gf_format(json_string_length(value) ? "%s: %s" : "%s;%s", key,
                                  json_string_value(value)));
    if (session->session != NULL)
        gf_mcp_header("Mcp-Session-Id", session->session, &lines);
    if (client->version != NULL)
        gf_mcp_header("MCP-Protocol-Version", client->version, &lines);
    json_t *named = json_deep_copy(manner->header_name ? body : NULL);
    json_object_set_new(json_object_get(named, "params"), "name", json_string(manner->header_name));
    if (named != NULL || client->dialect == GF_MCP_STATELESS)
        gf_mcp_headers(named                 ? named
                       : json_is_array(body) ? json_array_get(body, 0)
                                             : body,
                       manner->schema, &lines);
    struct curl_slist *list = NULL;
    for (size_t i = 0; i < lines.count; i++)
        list = curl_slist_append(list, lines.items[i]);
    json_decref(named);
    gf_strings_clear(&lines);
    return list;
}

static CURLSH *connection_of(gf_mcp_hub *hub, unsigned number)
{
    CURLSH **share = &hub->connections[(number - 1) % GF_MCP_CONNECTIONS];
    if (*share == NULL && (*share = curl_share_init()) != NULL)
        curl_share_setopt(*share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    return *share;
}

void gf_mcp_http_start(gf_mcp_client *client, const char *verb, json_t *body,
                       const gf_mcp_manner *manner, gf_mcp_call *call)
{
    const gf_mcp_client *session = manner->session ? manner->session : client;
    gf_mcp_transfer *transfer = gf_alloc(1, sizeof *transfer);
    CURL *curl = curl_easy_init();
    *transfer = (gf_mcp_transfer){
        curl, list_headers(client, body, manner), client,
        call, .stream = strcmp(verb, "GET") == 0, .connection = manner->connection};
    char *text = json_dumps(body, JSON_COMPACT);
    curl_easy_setopt(curl, CURLOPT_URL,
                     body && session->endpoint ? session->endpoint : client->url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, verb);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, transfer);
    if (text != NULL)
        curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, text);
    /* Any other request has a connection of its own, so that only a scenario makes callers share
     * one. */
    if (manner->connection > 0)
        curl_easy_setopt(curl, CURLOPT_SHARE, connection_of(client->hub, manner->connection));
    else
        curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    curl_multi_add_handle(client->hub->multi, curl);
    GF_PUSH(&client->hub->transfers, transfer);
    free(text);
    json_decref(body);
}

/* `reference` as seen from the client's URL; NULL unless it has the same host and port. */
static char *same_origin(const gf_mcp_client *client, const char *reference)
{
    CURLU *url = curl_url();
    char *whole = NULL, *kept = NULL;
    size_t size = strlen("http://") + strcspn(client->url + strlen("http://"), "/?");
    if (curl_url_set(url, CURLUPART_URL, client->url, 0) == CURLUE_OK &&
        curl_url_set(url, CURLUPART_URL, reference, 0) == CURLUE_OK &&
        curl_url_get(url, CURLUPART_URL, &whole, 0) == CURLUE_OK &&
        strncmp(whole, client->url, size) == 0 && whole[size] == '/')
        kept = gf_strdup(whole);
    curl_free(whole);
    curl_url_cleanup(url);
    return kept;
}

static const char *header_of(const gf_mcp_transfer *transfer, const char *name)
{
    struct curl_header *header = NULL;
    return curl_easy_header(transfer->curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
               ? header->value
               : NULL;
}

static void read_body(gf_mcp_transfer *transfer)
{
    gf_mcp_client *client = transfer->client;
    const char *type = header_of(transfer, "Content-Type");
    bool events = type != NULL && strcasestr(type, "text/event-stream") != NULL;
    gf_mcp_call *own = transfer->stream ? NULL : transfer->call;
    if (client->welcome == NULL && client->dialect == GF_MCP_HANDSHAKE &&
        header_of(transfer, "Mcp-Session-Id") != NULL)
        gf_string_replace(&client->session, gf_strdup(header_of(transfer, "Mcp-Session-Id")));
    gf_text name = {0}, data = {0};
    while (events && gf_mcp_take_event(&transfer->unread, &name, &data)) {
        if (transfer->stream && name.size > 0 && strcmp(name.data, "endpoint") == 0)
            gf_string_replace(&client->endpoint, same_origin(client, data.data));
        else
            client->deliver(client, gf_text_bytes(&data), own);
    }
    if (!events && transfer->ended)
        client->deliver(client, gf_text_bytes(&transfer->unread), own);
    gf_text_clear(&name);
    gf_text_clear(&data);
}

static void remove_transfer(gf_mcp_hub *hub, size_t index)
{
    gf_mcp_transfer *transfer = hub->transfers.items[index];
    hub->transfers.items[index] = hub->transfers.items[--hub->transfers.count];
    curl_multi_remove_handle(hub->multi, transfer->curl);
    curl_easy_cleanup(transfer->curl);
    curl_slist_free_all(transfer->headers);
    gf_text_clear(&transfer->unread);
    free(transfer);
}

static void finish(const gf_mcp_transfer *transfer)
{
    gf_mcp_client *client = transfer->client;
    gf_mcp_call *call = transfer->call;
    if (call == NULL)
        return;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &call->status);
    client->status = call->status;
    if (call->status / 100 == 3 && header_of(transfer, "Location") != NULL)
        gf_string_replace(&client->moved, same_origin(client, header_of(transfer, "Location")));
    /* On the older transport, the reply to an accepted request comes on the stream. */
    call->done |= call->reply != NULL || call->id == 0 || call->status / 100 != 2 ||
                  client->dialect != GF_MCP_EVENT_STREAM;
}

void gf_mcp_http_attend(gf_mcp_hub *hub)
{
    int count = 0;
    if (hub->transfers.count == 0)
        return;
    curl_multi_perform(hub->multi, &count);
    for (CURLMsg *news; (news = curl_multi_info_read(hub->multi, &count)) != NULL;) {
        char *own = NULL;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &own);
        ((gf_mcp_transfer *)own)->ended = true;
    }
    for (size_t i = hub->transfers.count; i-- > 0;) {
        gf_mcp_transfer *transfer = hub->transfers.items[i];
        if (transfer->unread.size > 0)
            read_body(transfer);
        if (!transfer->ended)
            continue;
        finish(transfer);
        remove_transfer(hub, i);
    }
}

bool gf_mcp_http_abort(gf_mcp_client *client, const gf_mcp_call *call)
{
    gf_mcp_hub *hub = client->hub;
    size_t before = hub->transfers.count;
    for (size_t i = hub->transfers.count; i-- > 0;) {
        gf_mcp_transfer *transfer = hub->transfers.items[i];
        if (call != NULL && transfer->call == call && transfer->stream)
            transfer->call = NULL;
        else if (call != NULL ? transfer->call == call : transfer->client == client)
            remove_transfer(hub, i);
    }
    return hub->transfers.count < before;
}

void gf_mcp_hang_up(gf_mcp_hub *hub)
{
    for (size_t i = hub->transfers.count; i-- > 0;)
        if (hub->transfers.items[i]->connection > 0)
            remove_transfer(hub, i);
    for (size_t i = 0; i < GF_MCP_CONNECTIONS; i++) {
        curl_share_cleanup(hub->connections[i]);
        hub->connections[i] = NULL;
    }
}
