#include "dispatch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "guard.h"

/* The note must exist, since its links are followed. */
static bool is_own_note(const gw_session *session, const gw_request *request)
{
    const json_t *value = json_object_get(request->arguments, "path");
    const char *path = json_string_value(value);
    char joined[PATH_MAX], folder[PATH_MAX], note[PATH_MAX];
    if (session->folder == NULL || path == NULL || strlen(path) != json_string_length(value))
        return false;
    snprintf(joined, sizeof joined, "%s/notes", session->folder);
    return realpath(joined, folder) != NULL &&
           snprintf(joined, sizeof joined, "%s/%s", *path == '/' ? "" : folder, path) < PATH_MAX &&
           realpath(joined, note) != NULL && gw_guard_is_inside(folder, note);
}

static const char *refusal(gw_gate *gate, const gw_request *request)
{
    if (!gw_gate_authenticates(gate, request))
        return json_is_object(request->document) ? "unauthorised" : "not a JSON object";
    if (!request->well_formed)
        return "a request needs a tool's name, and an object of arguments";
    if (gw_guard_session(gate->session, request) == NULL)
        return "no such session";
    if (!gw_gate_allows(gate, request))
        return "that tool is not granted";
    if (!gw_gate_has_budget(gate))
        return "the budget of tool calls is spent";
    if (request->tool->bit == GW_OPEN_NOTE && !is_own_note(gate->session, request))
        return "no such note";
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

static json_t *handle(gw_gate *gate, const gw_tool *tool, const gw_call *call)
{
    const gw_host *host = gate->session->host;
    if (tool->bit == GW_DEPLOY && !gw_guard_approves(gate->session, call))
        return error_of("not approved");
    gate->spent++;
    gw_buffer result = {0};
    bool done = tool->bit == GW_FORECAST ? gw_guard_cached(gate->session, call, &result)
                                         : host->handle(host->context, call, &result);
    json_t *answer = done ? decode(&result) : error_of("the tool failed");
    gw_buffer_free(&result);
    return answer;
}

static json_t *run(gw_gate *gate, gw_request *request)
{
    gw_gate_strip(gate, request);
    char *arguments =
        request->arguments != NULL ? json_dumps(request->arguments, JSON_COMPACT) : strdup("{}");
    if (arguments == NULL)
        return error_of("the arguments cannot be passed on");
    gw_call call = {request->tool->name, arguments, gw_guard_session(gate->session, request)};
    json_t *answer = handle(gate, request->tool, &call);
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
