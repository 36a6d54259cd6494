/* Some servers hand each caller's credential on to their API, and leave it to the API to check.
 * Where the survey saw that, the backend must refuse a wrong one as the real API does. */
#include <stdlib.h>

#include "harness/driver/mcp/worker.h"

/* Whether `text` holds the credential of one of `settings`, which are headers or variables. */
static bool holds_one_of(const gf_mcp_worker *worker, const char *text, const json_t *settings)
{
    bool found = false;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)settings, name, value) {
        char *filled = gf_mcp_fill(worker->blanks, json_string_value(value));
        found |= gf_mcp_holds_credential(text, name, filled);
        free(filled);
    }
    return found;
}

bool gf_mcp_backend_refuses(gf_mcp_worker *worker, const gf_mcp_sent *sent, const char *sign,
                            const char *request)
{
    const gf_mcp_config *config = &worker->config;
    bool of_a_caller = false;
    for (size_t i = 0; i < config->caller_count; i++)
        of_a_caller |= holds_one_of(worker, request, config->callers[i].headers);
    if (of_a_caller && !worker->surveyed)
        gf_strings_add(&worker->guarded, sign);
    /* A request that only checks the credential has no mark. */
    if (sent == NULL && worker->sent.count > 0)
        sent = &worker->sent.items[worker->sent.count - 1];
    return sent != NULL && sent->planned->token != GF_TOKEN_RIGHT && !of_a_caller &&
           gf_strings_find(&worker->guarded, sign) >= 0 &&
           !holds_one_of(worker, request, json_object_get(config->root, "env"));
}
