/* A server's target file is read, or refused by its name; and whatever a server sends is taken. */
#include <string.h>

#include "harness/driver/mcp/config.h"
#include "harness/wire/mcp.h"
#include "tests/robust/input.h"

static void read_frames(gf_bytes bytes, json_t *messages)
{
    gf_text unread = {0}, name = {0}, data = {0};
    gf_text_append(&unread, bytes.data, bytes.size);
    while (gf_mcp_take_event(&unread, &name, &data))
        gf_mcp_unpack(gf_text_bytes(&data), messages);
    while (gf_mcp_take_line(&unread, &data))
        gf_mcp_unpack(gf_text_bytes(&data), messages);
    gf_text_clear(&unread);
    gf_text_clear(&name);
    gf_text_clear(&data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = input_file("server.yml", data, size);
    gf_mcp_config config;
    gf_error error = {0};
    assert(gf_mcp_config_load(path, &config, &error) || strstr(error.message, path) != NULL);
    json_decref(gf_mcp_fill_all(config.variables, config.root));
    gf_mcp_config_clear(&config);

    json_t *messages = json_array();
    read_frames((gf_bytes){(const char *)data, size}, messages);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *schema = json_array_get(messages, i);
        json_t *request = gf_mcp_request(
            1, "tools/call", json_pack("{so}", "arguments", gf_mcp_sample(schema)), true);
        gf_strings lines = {0};
        gf_mcp_headers(request, schema, &lines);
        for (size_t j = 0; j < lines.count; j++)
            assert(strpbrk(lines.items[j], "\r\n") == NULL);
        gf_strings_clear(&lines);
        json_decref(request);
    }
    json_decref(messages);
    return 0;
}
