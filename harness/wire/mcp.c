#include "harness/wire/mcp.h"

#include <stdlib.h>
#include <string.h>

#define META "io.modelcontextprotocol/"

static json_t *about_us(void)
{
    return json_pack("{ss ss}", "name", "grantfence", "version", GF_VERSION);
}

json_t *gf_mcp_request(json_int_t id, const char *method, json_t *params, bool modern)
{
    json_t *message = json_pack("{ss ss}", "jsonrpc", "2.0", "method", method);
    params = params == NULL && modern ? json_object() : params;
    if (modern)
        json_object_set_new(params, "_meta",
                            json_pack("{ss s{} so}", META "protocolVersion", GF_MCP_MODERN,
                                      META "clientCapabilities", META "clientInfo", about_us()));
    if (id != 0)
        json_object_set_new(message, "id", json_integer(id));
    if (params != NULL)
        json_object_set_new(message, "params", params);
    return message;
}

json_t *gf_mcp_hello(void)
{
    return json_pack("{ss s{} so}", "protocolVersion", GF_MCP_LEGACY, "capabilities", "clientInfo",
                     about_us());
}

json_t *gf_mcp_answer(const json_t *request, json_t *result)
{
    return json_pack("{ss sO? so}", "jsonrpc", "2.0", "id", json_object_get(request, "id"),
                     result ? "result" : "error",
                     result ? result
                            : json_pack("{si ss}", "code", -32601, "message", "Method not found"));
}

bool gf_mcp_is_reply(const json_t *message)
{
    return json_object_get(message, "result") != NULL || json_object_get(message, "error") != NULL;
}

json_t *gf_mcp_success(const json_t *reply)
{
    json_t *result = json_object_get(reply, "result");
    return json_is_object(result) && !json_is_true(json_object_get(result, "isError")) ? result
                                                                                       : NULL;
}

void gf_mcp_header(const char *name, const char *value, gf_strings *lines)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = (const unsigned char *)value;
    size_t size = strlen(value);
    bool safe = size == 0 ||
                (*value != ' ' && value[size - 1] != ' ' && strncmp(value, "=?base64?", 9) != 0);
    for (size_t i = 0; i < size; i++)
        safe &= bytes[i] >= ' ' && bytes[i] <= '~';
    gf_text line = {0};
    gf_text_printf(&line, size == 0 ? "%s;%s" : "%s: %s", name,
                   safe ? value : "=?base64?"); /* as curl takes it */
    for (size_t i = 0; !safe && i < size; i += 3) {
        unsigned group = bytes[i] << 16 | bytes[i + 1] << 8 | (i + 2 < size ? bytes[i + 2] : 0);
        for (size_t j = 0; j < 4; j++)
            gf_text_append(&line, i + j <= size ? &digits[group >> (18 - 6 * j) & 63] : "=", 1);
    }
    gf_text_add(&line, safe ? "" : "?=");
    GF_PUSH(lines, gf_text_take(&line));
}

static void add_parameters(const json_t *schema, const json_t *arguments, gf_strings *lines)
{
    const char *key = NULL;
    json_t *property = NULL;
    json_object_foreach (json_object_get(schema, "properties"), key, property) {
        const json_t *value = json_object_get(arguments, key);
        const char *header = gf_json_get(property, "x-mcp-header");
        add_parameters(json_is_object(value) ? property : NULL, value, lines);
        if (header == NULL || value == NULL || json_is_null(value) ||
            strpbrk(header, "\r\n: ") != NULL)
            continue;
        char *name = gf_format("Mcp-Param-%s", header), *text = json_dumps(value, JSON_ENCODE_ANY);
        gf_mcp_header(name, json_is_string(value) ? json_string_value(value) : text, lines);
        free(text);
        free(name);
    }
}

void gf_mcp_headers(const json_t *request, const json_t *schema, gf_strings *lines)
{
    const json_t *params = json_object_get(request, "params");
    const char *name = gf_json_get(params, "name");
    name = name ? name : gf_json_get(params, "uri");
    name = name ? name : gf_json_get(params, "taskId");
    if (gf_json_get(request, "method") != NULL)
        gf_mcp_header("Mcp-Method", gf_json_get(request, "method"), lines);
    if (name != NULL)
        gf_mcp_header("Mcp-Name", name, lines);
    add_parameters(schema, json_object_get(params, "arguments"), lines);
}

static void drop_front(gf_text *text, size_t size)
{
    memmove(text->data, text->data + size, text->size - size + 1);
    text->size -= size;
}

bool gf_mcp_take_line(gf_text *unread, gf_text *line)
{
    const char *end = unread->size > 0 ? memchr(unread->data, '\n', unread->size) : NULL;
    if (end == NULL)
        return false;
    line->size = 0;
    gf_text_append(line, unread->data, (size_t)(end - unread->data));
    drop_front(unread, line->size + 1);
    return true;
}

static void read_field(const char *line, size_t size, const char *field, gf_text *value)
{
    size_t skipped = strlen(field);
    if (size < skipped || memcmp(line, field, skipped) != 0)
        return;
    skipped += skipped < size && line[skipped] == ' ';
    gf_text_add(value, value->size > 0 ? "\n" : "");
    gf_text_append(value, line + skipped, size - skipped);
}

bool gf_mcp_take_event(gf_text *unread, gf_text *name, gf_text *data)
{
    name->size = data->size = 0;
    for (size_t at = 0; at < unread->size;) {
        const char *line = unread->data + at, *end = memchr(line, '\n', unread->size - at);
        if (end == NULL)
            break;
        size_t size = (size_t)(end - line) - (end > line && end[-1] == '\r');
        at += (size_t)(end - line) + 1;
        read_field(line, size, "event:", name);
        read_field(line, size, "data:", data);
        if (size > 0)
            continue;
        drop_front(unread, at);
        if (data->size > 0)
            return true;
        at = name->size = 0;
    }
    return false;
}

void gf_mcp_unpack(gf_bytes frame, json_t *messages)
{
    json_t *value = json_loadb(frame.data, frame.size, JSON_ALLOW_NUL, NULL);
    if (json_is_object(value))
        json_array_append(messages, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_is_object(json_array_get(value, i)))
            json_array_append(messages, json_array_get(value, i));
    json_decref(value);
}
