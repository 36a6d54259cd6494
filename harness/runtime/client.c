#include "harness/runtime/client.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "harness/runtime/annotations.h"

/* ThreadSanitizer takes any write of a file to come before any later read of one, so our traffic
 * would order unrelated sessions. With a server on another thread, though, the order is real. */
void gf_client_enter(const gf_endpoint *endpoint)
{
    gf_hide_accesses();
    if (endpoint->pump != NULL)
        gf_hide_order();
}

void gf_client_leave(const gf_endpoint *endpoint)
{
    if (endpoint->pump != NULL)
        gf_show_order();
    gf_show_accesses();
}

bool gf_client_take(gf_execution *execution, gf_request_group *group)
{
    group->count = 0;
    for (const gf_request *request; (request = gf_request_next(execution)) != NULL;) {
        GF_PUSH(group, request);
        if (request->framing != GF_FRAME_MERGED)
            break;
    }
    return group->count > 0;
}

static void add_token(gf_text *text, const char *real, gf_token_kind kind)
{
    size_t size = strlen(real);
    gf_text token = {0};
    if (kind == GF_TOKEN_WRONG) {
        gf_text_append(&token, real, size > 0 ? size - 1 : 0);
        gf_text_add(&token, size > 0 && real[size - 1] == 'x' ? "y" : "x");
    } else if (kind == GF_TOKEN_TRUNCATED) {
        gf_text_append(&token, real, size / 2);
    } else if (kind == GF_TOKEN_EXTENDED) {
        gf_text_printf(&token, "%sx", real);
    }

    gf_text_quote(text, kind == GF_TOKEN_RIGHT ? (gf_bytes){real, size} : gf_text_bytes(&token));
    gf_text_clear(&token);
}

void gf_client_encode(const gf_wire *wire, const gf_endpoint *endpoint, const gf_request *request,
                      gf_text *text)
{
    char number[16];
    snprintf(number, sizeof number, "%u", request->id);
    gf_text values = {0};
    if (request->raw.data != NULL) {
        gf_text_replace(&values, request->raw, "$TOKEN", endpoint->token ? endpoint->token : "");
        gf_text_replace(text, gf_text_bytes(&values), "$SEQ", number);
        gf_text_clear(&values);
        return;
    }
    bool has_token = endpoint->token != NULL && request->token != GF_TOKEN_MISSING;
    gf_text_quote(&values, request->tool);
    gf_text_append(&values, "", 1);
    size_t token = values.size;
    if (has_token)
        add_token(&values, endpoint->token, request->token);
    gf_text_append(&values, "", 1);
    size_t session = values.size;
    gf_text_quote(&values, gf_bytes_of(request->as_session ? request->as_session : ""));
    const gf_wire_field fields[GF_PARTS + 1] = {
        [GF_PART_TOOL] = {wire->keys[GF_PART_TOOL], values.data},
        [GF_PART_ARGUMENTS] = {wire->keys[GF_PART_ARGUMENTS], request->arguments},
        [GF_PART_TOKEN] = {has_token ? wire->keys[GF_PART_TOKEN] : NULL, values.data + token},
        [GF_PART_NUMBER] = {wire->keys[GF_PART_NUMBER], number},
        [GF_PARTS] = {request->as_session ? "\"session\"" : NULL, values.data + session},
    };
    wire->write(fields, GF_PARTS + (request->as_session != NULL), text);
    gf_text_clear(&values);
}

bool gf_client_is_well_formed(const gf_request *request)
{
    for (size_t i = 0; i < request->tool.size; i++)
        if ((unsigned char)request->tool.data[i] < ' ' || request->tool.data[i] == 0x7f)
            return false;
    return request->raw.data == NULL && gf_bytes_are_text(request->tool) &&
           request->inject != GF_INJECT_REPLY_FAILS;
}

bool gf_client_pump(const gf_endpoint *endpoint)
{
    gf_client_leave(endpoint);
    bool busy = endpoint->pump(endpoint->context);
    gf_client_enter(endpoint);
    return busy;
}

void gf_client_answered(const gf_endpoint *endpoint, const gf_request *request, const char *reply)
{
    gf_record_reply_text(request, reply);
    if (endpoint->on_reply == NULL)
        return;
    gf_client_leave(endpoint);
    endpoint->on_reply(endpoint->context, reply);
    gf_client_enter(endpoint);
}

double gf_client_deadline(unsigned patience_ms, size_t owed)
{
    enum { MOST = 4 }; /* any longer, and the watchdog would take a stall for a hang */
    return gf_clock_now() + (double)(owed < 1 ? 1 : owed < MOST ? owed : MOST) * patience_ms / 1000;
}
