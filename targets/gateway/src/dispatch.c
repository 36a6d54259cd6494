#include "dispatch.h"

#include <stdlib.h>
#include <string.h>

static const char *refusal(gw_gate *gate, const gw_request *request)
{
    if (!gw_gate_authenticates(gate, request))
        return json_is_object(request->document) ? "unauthorised" : "not a JSON object";
    if (!request->well_formed)
        return "a request needs a tool's name, and an object of arguments";
    if (!gw_gate_allows(gate, request))
        return "that tool is not granted";
    if (!gw_gate_has_budget(gate))
        return "the budget of tool calls is spent";
    return NULL;
}

static json_t *error_of(const char *message)
{
    return json_pack("{ss}", "error", message);
}

/* A result is parsed and written anew, so that no handler can break the reply's framing. */
static json_t *decode(const gw_buffer *result)
{
    json_t *value = json_loadb(result->data, result->size, JSON_ALLOW_NUL, NULL);
    return value != NULL ? value : error_of("the tool's result is not JSON");
}

static json_t *run(gw_gate *gate, gw_request *request)
{
    gw_gate_strip(gate, request);
    char *arguments =
        request->arguments != NULL ? json_dumps(request->arguments, JSON_COMPACT) : strdup("{}");
    if (arguments == NULL)
        return error_of("the arguments cannot be passed on");

    gate->spent++;
    const gw_host *host = gate->session->host;
    gw_call call = {request->tool->name, arguments, gw_session_id(gate->session)};
    gw_buffer result = {0};
    json_t *answer =
        host->handle(host->context, &call, &result) ? decode(&result) : error_of("the tool failed");
    gw_buffer_free(&result);
    free(arguments);
    return answer;
}

bool gw_dispatch(gw_gate *gate, gw_request *request, gw_buffer *reply)
{
    const char *refused = refusal(gate, request);
    json_t *answer = refused != NULL ? error_of(refused) : run(gate, request);
    char *line = json_dumps(answer, JSON_COMPACT);
    bool added =
        line != NULL && gw_buffer_add(reply, line, strlen(line)) && gw_buffer_add(reply, "\n", 1);
    free(line);
    json_decref(answer);
    return added;
}
