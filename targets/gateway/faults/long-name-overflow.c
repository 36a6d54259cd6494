/* crash: the name of a refused tool is copied into a fixed buffer, to be logged. */
#include <string.h>

#include "shared/fault.h"

REPLACES(gw_gate_allows);

bool __wrap_gw_gate_allows(const gw_gate *gate, const gw_request *request)
{
    if (__real_gw_gate_allows(gate, request))
        return true;
    const json_t *tool = json_object_get(request->document, "tool");
    char name[64];
    memcpy(name, json_string_value(tool), json_string_length(tool) + 1);
    gw_host_log(gate->session->host, "refused", gw_text_of(name));
    return false;
}
