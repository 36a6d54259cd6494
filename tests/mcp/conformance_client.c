/* The driver's client, as the conformance suite runs one: it calls every tool at the URL that it is
 * given, and uses each resource and prompt. */
#include <stdlib.h>
#include <string.h>

#include "harness/driver/mcp/client.h"

enum { SECONDS = 5 };

static void use_all(gf_mcp_client *client, const char *kind, const char *key, const char *method)
{
    json_t *items = gf_mcp_list(client, kind, NULL, SECONDS), *item = NULL, *planned = NULL;
    json_t *context = json_loads(
        getenv("MCP_CONFORMANCE_CONTEXT") ? getenv("MCP_CONFORMANCE_CONTEXT") : "", 0, NULL);
    json_t *calls = json_object_get(context, "toolCalls");
    size_t i = 0, j = 0;
    json_array_foreach (items, i, item) {
        const json_t *schema = json_object_get(item, "inputSchema");
        gf_mcp_manner manner = {.schema = schema};
        json_array_foreach (calls, j, planned)
            if (json_equal(json_object_get(planned, "name"), json_object_get(item, "name")))
                json_decref(gf_mcp_ask(client, method, json_deep_copy(planned), &manner, SECONDS));
        if (calls == NULL)
            json_decref(gf_mcp_ask(client, method,
                                   json_pack("{sO so*}", key, json_object_get(item, key),
                                             "arguments", schema ? gf_mcp_sample(schema) : NULL),
                                   &manner, SECONDS));
    }
    json_decref(context);
    json_decref(items);
}

int main(int count, char **words)
{
    const char *version = getenv("MCP_CONFORMANCE_PROTOCOL_VERSION");
    gf_mcp_hub hub = {0};
    gf_mcp_client *client = gf_mcp_client_new(&hub, words[count - 1], NULL, NULL);
    bool open = gf_mcp_client_open(client,
                                   version != NULL && strcmp(version, GF_MCP_MODERN) >= 0
                                       ? GF_MCP_STATELESS
                                       : GF_MCP_HANDSHAKE,
                                   SECONDS);
    use_all(client, "tools", "name", "tools/call");
    use_all(client, "resources", "uri", "resources/read");
    use_all(client, "prompts", "name", "prompts/get");
    gf_mcp_client_close(client, SECONDS);
    gf_mcp_hub_clear(&hub);
    return open ? 0 : 1;
}
