/* grant-widened: a fast check reads the first "tool" key in the bytes; the parser keeps the last.
 */
#include <string.h>

#include "shared/fault.h"

REPLACES(gw_gate_allows);

static gw_toolset first_tool(gw_text wire)
{
    static const char key[] = "\"tool\"";
    const char *end = wire.data + wire.size;
    const char *found = memmem(wire.data, wire.size, key, strlen(key));
    const char *colon = found != NULL ? memchr(found, ':', (size_t)(end - found)) : NULL;
    if (colon == NULL)
        return 0;
    json_t *name = json_loadb(colon + 1, (size_t)(end - colon - 1),
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
    gw_toolset tool = gw_tool_bit((gw_text){json_string_value(name), json_string_length(name)});
    json_decref(name);
    return tool;
}

bool __wrap_gw_gate_allows(const gw_gate *gate, const gw_request *request)
{
    if (request->tool != NULL && (first_tool(request->wire) & gate->allowed) != 0)
        return true;
    return __real_gw_gate_allows(gate, request);
}
