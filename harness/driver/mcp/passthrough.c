/* Some servers hand each caller's credential on to their API, and leave it to the API to check.
 * Where the survey saw that, the backend must refuse a wrong one as the real API does. Anything
 * else in the credential's place may be the operator's key, and is served. */
#include <stdlib.h>
#include <string.h>

#include "harness/driver/mcp/worker.h"

static void cut(char **text, const char *part)
{
    gf_text rest = {0};
    gf_text_replace(&rest, gf_bytes_of(*text), part, "");
    gf_string_replace(text, gf_text_take(&rest));
}

/* What is left of `value`, such as a user name, without the credentials of the headers `sent`. */
static char *frame_of(const char *value, const json_t *sent)
{
    static const char *const nothings[] = {"Bearer", "undefined", "null", "None", " "};
    char *frame = gf_strdup(value);
    const char *name = NULL;
    json_t *header = NULL;
    json_object_foreach ((json_t *)sent, name, header) {
        gf_strings parts = gf_mcp_credentials(json_string_value(header));
        for (size_t i = 0; i < parts.count; i++)
            cut(&frame, parts.items[i]);
        gf_strings_clear(&parts);
    }
    for (size_t i = 0; i < GF_COUNT(nothings); i++)
        cut(&frame, nothings[i]);
    return frame;
}

static bool carries(const char *name, const char *value, const json_t *sent)
{
    bool found = false;
    const char *key = NULL;
    json_t *header = NULL;
    json_object_foreach ((json_t *)sent, key, header)
        found |= gf_mcp_holds_credential(value, name, json_string_value(header));
    return found;
}

static void learn(gf_mcp_worker *worker, const char *sign, const json_t *headers,
                  const json_t *sent)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)headers, name, value) {
        if (!carries(name, json_string_value(value), sent))
            continue;
        char *frame = frame_of(json_string_value(value), sent);
        worker->guarded = worker->guarded ? worker->guarded : json_object();
        json_object_set_new_nocheck(
            worker->guarded, sign,
            json_pack("{ss ss sO}", "header", name, "frame", frame, "usual", headers));
        free(frame);
    }
}

static bool lacks_credential(const json_t *guard, const json_t *headers, const json_t *sent)
{
    const char *name = NULL, *value = gf_json_get(headers, gf_json_get(guard, "header"));
    json_t *each = NULL;
    json_object_foreach ((json_t *)headers, name, each)
        if (json_object_get(json_object_get(guard, "usual"), name) == NULL)
            return false;
    char *frame = frame_of(value ? value : "", sent);
    bool lacks = *frame == '\0' || strcmp(frame, gf_json_get(guard, "frame")) == 0;
    free(frame);
    return lacks;
}

bool gf_mcp_backend_refuses(gf_mcp_worker *worker, const gf_mcp_sent *sent, const char *sign,
                            const json_t *headers)
{
    const gf_mcp_session *session =
        &worker->sessions[worker->scenario->steps.items[worker->trace.step].session];
    /* A request that only checks the credential has no mark. */
    if (sent == NULL && worker->sent.count > 0)
        sent = &worker->sent.items[worker->sent.count - 1];
    const gf_mcp_caller *caller = sent ? sent->caller : session->caller;
    const json_t *guard = json_object_get(worker->guarded, sign);
    bool is_forged = guard != NULL && sent != NULL && sent->planned->token != GF_TOKEN_RIGHT;
    if (caller == NULL || (worker->surveyed && !is_forged))
        return false;
    json_t *own = gf_mcp_fill_all(worker->blanks, caller->headers),
           *forged =
               is_forged ? gf_mcp_forge(&worker->config.private, own, sent->planned->token) : NULL;
    if (!is_forged)
        learn(worker, sign, headers, own);
    bool refuses = is_forged && lacks_credential(guard, headers, forged);
    json_decref(forged);
    json_decref(own);
    return refuses;
}
