#include <string.h>

#include "grantfence.h"
#include "server.h"

int main(void);

static void start(void)
{
    int status = main();
    if (status != 0)
        gf_adapter_fail("main returned %d", status);
}

static void execute(void *session, gf_execution *execution)
{
    (void)session;
    gf_names names = execution->grant.names;
    for (const gf_request *sent; (sent = gf_request_next(execution)) != NULL;) {
        request asked = {.tool = sent->tool.data};
        for (size_t i = 0; i < names.count; i++)
            asked.granted |= names.items[i].size == sent->tool.size &&
                             memcmp(names.items[i].data, asked.tool, sent->tool.size) == 0;
        if (server_allows(&asked))
            gf_record_call(asked.tool, sent->arguments, NULL);
        gf_record_reply(sent);
    }
}

// clang-format off
const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    .policy = GF_JSON({"tools": ["read", "write"], "limits": {"name_bytes": "a-z"}}),
    .start = start,
    .execute = execute,
};
