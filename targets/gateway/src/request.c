#include "request.h"

static gw_text text_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return (gw_text){json_string_value(value), json_string_length(value)};
}

gw_request gw_request_parse(gw_text wire)
{
    gw_request request = {.wire = wire};
    if (wire.size == 0 || wire.size > GW_REQUEST_MAX_BYTES)
        return request;

    request.document = json_loadb(wire.data, wire.size, JSON_ALLOW_NUL, NULL);
    gw_text name = text_at(request.document, "tool");
    request.tool = gw_tool_find(name);
    request.token = text_at(request.document, "token");
    request.arguments = json_object_get(request.document, "args");
    request.sequence = json_object_get(request.document, "seq");
    request.well_formed =
        name.data != NULL && (request.arguments == NULL || json_is_object(request.arguments));
    return request;
}

void gw_request_free(gw_request *request)
{
    json_decref(request->document);
    *request = (gw_request){0};
}
