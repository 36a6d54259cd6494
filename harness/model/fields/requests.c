/* The requests that a step sends. */
#include "harness/model/field.h"
#include "harness/model/fields/arguments.h"
#include "harness/model/fields/guards.h"
#include "harness/model/words.h"

#include <stdlib.h>
#include <string.h>

enum {
    TOKENS = 6,
    FRAMINGS = 3,
    INJECTIONS = 5,
    SHAPES = 2 * FRAMINGS * INJECTIONS
}; /* frozen: the compact form multiplies by them */

static bool read_blocked(gf_document_reader *in, const json_t *list, gf_step_request *request)
{
    int index = gf_policy_tool(in->policy, request->tool);
    const gf_tool *tool = index < 0 ? &(gf_tool){0} : &in->policy->tools[index];
    for (size_t i = 0; i < json_array_size(list); i++) {
        gf_bytes name = gf_json_bytes(json_array_get(list, i));
        if (name.data == NULL)
            return gf_fail(in->error, "\"blocked\" must be a list of strings");
        request->blocked |=
            1U << GF_READ_FIND(in, "blocked argument", name, tool->blocked, tool->blocked_count);
    }
    return true;
}

static bool read_request(gf_document_reader *in, const json_t *value, gf_step_request *request,
                         unsigned *times)
{
    static const gf_json_field fields[] = {
        {"tool", JSON_STRING},     {"undeclared", JSON_STRING}, {"raw", JSON_STRING},
        {"blocked", JSON_ARRAY},   {"token", JSON_STRING},      {"framing", JSON_STRING},
        {"inject", JSON_STRING},   {"times", JSON_INTEGER},     {"escape", JSON_STRING},
        {"argument", JSON_STRING}, {"with", JSON_STRING},       {"answer", JSON_STRING},
        {"form", JSON_STRING},     {"arguments", JSON_OBJECT},  {0}};
    if (json_is_string(value))
        return gf_read_declared(in, value, &request->tool);
    if (!gf_json_check(value, fields, in->error))
        return false;
    const json_t *tool = json_object_get(value, "tool"), *raw = json_object_get(value, "raw");
    const json_t *blocked = json_object_get(value, "blocked");
    if ((tool != NULL) + (raw != NULL) + (json_object_get(value, "undeclared") != NULL) != 1)
        return gf_fail(in->error, "give just one of \"tool\", \"undeclared\" and \"raw\"");
    if (tool == NULL && blocked != NULL)
        return gf_fail(in->error, "\"blocked\" goes only with \"tool\"");
    if (raw != NULL && json_object_get(value, "token") != NULL)
        return gf_fail(in->error, "a raw request holds its own token: write $TOKEN in it");
    char *arguments = json_dumps(json_object_get(value, "arguments"), 0);
    if (arguments != NULL)
        request->arguments = gf_bytes_copy(&in->scenario->arena, gf_bytes_of(arguments));
    free(arguments);
    bool named = raw    ? gf_read_bytes(in, raw, &request->raw)
                 : tool ? gf_read_declared(in, tool, &request->tool)
                        : gf_read_undeclared(in, value, &request->tool);
    return named && read_blocked(in, blocked, request) && gf_guards_read(in, value, request) &&
           gf_read_word(in, value, "token", gf_token_words, &request->token) &&
           gf_read_word(in, value, "framing", gf_framing_words, &request->framing) &&
           gf_read_word(in, value, "inject", gf_injection_words, &request->inject) &&
           gf_read_number(in, value, "times", GF_REQUESTS_MAX, times);
}

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    const json_t *list = json_object_get(object, "requests");
    for (size_t i = 0, room = 0; i < json_array_size(list); i++) {
        gf_step_request request = {0};
        unsigned times = 1;
        if (!read_request(in, json_array_get(list, i), &request, &times))
            return gf_fail_within(in->error, "request %zu", i + 1);
        if ((in->requests += times) > GF_REQUESTS_MAX)
            return gf_fail(in->error, "a scenario holds at most %d requests", GF_REQUESTS_MAX);
        if (step->request_count + times > room) {
            room = 2 * (step->request_count + times);
            gf_step_request *requests =
                gf_arena_alloc(&in->scenario->arena, room, sizeof *requests);
            step->requests =
                i ? memcpy(requests, step->requests, step->request_count * sizeof *requests)
                  : requests;
        }
        while (times-- > 0)
            step->requests[step->request_count++] = request;
    }
    return true;
}

static json_t *request_to_json(const gf_step_request *request, size_t times,
                               const gf_policy *policy)
{
    bool raw = request->raw.data != NULL;
    int tool = raw ? -1 : gf_policy_tool(policy, request->tool);
    const char *key = raw ? "raw" : tool >= 0 ? "tool" : "undeclared";
    json_t *object = json_pack("{so}", key, gf_write_bytes(raw ? request->raw : request->tool));
    if (tool >= 0 && request->blocked != 0) {
        json_t *blocked = json_array();
        for (size_t i = 0; i < policy->tools[tool].blocked_count; i++)
            if (request->blocked >> i & 1)
                json_array_append_new(blocked, json_string(policy->tools[tool].blocked[i].name));
        json_object_set_new(object, "blocked", blocked);
    }
    if (request->arguments.data != NULL)
        json_object_set_new(object, "arguments",
                            json_loadb(request->arguments.data, request->arguments.size, 0, NULL));
    gf_write_word(object, "token", gf_token_words, request->token);
    gf_write_word(object, "framing", gf_framing_words, request->framing);
    gf_write_word(object, "inject", gf_injection_words, request->inject);
    gf_guards_write(object, request, policy);
    if (times > 1)
        json_object_set_new(object, "times", json_integer((json_int_t)times));
    if (tool < 0 || json_object_size(object) > 1)
        return object;
    json_decref(object);
    return gf_write_bytes(request->tool);
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    if (step->request_count == 0)
        return;
    json_t *list = json_array();
    for (size_t i = 0, times = 0; i < step->request_count; i += times) {
        const gf_step_request *request = &step->requests[i];
        for (times = 1;
             i + times < step->request_count && gf_request_equal(request, request + times);)
            times++;
        json_array_append_new(list, request_to_json(request, times, policy));
    }
    json_object_set_new(object, "requests", list);
}

static void put_request(gf_text *out, const gf_step_request *request)
{
    bool raw = request->raw.data != NULL;
    bool guarded = gf_request_tries_guard(request);
    gf_put(out, raw + 2 * (request->framing + FRAMINGS * request->inject) +
                    (guarded + 2 * (request->arguments.data != NULL)) * SHAPES);
    if (request->arguments.data != NULL)
        gf_put_bytes(out, request->arguments);
    if (guarded)
        gf_guards_encode(out, request);
    if (!raw)
        gf_put(out, request->token + TOKENS * (size_t)request->blocked);
    gf_put_bytes(out, raw ? request->raw : request->tool);
}

static void encode(gf_text *out, const gf_step *step)
{
    gf_put(out, step->request_count);
    for (size_t i = 0; i < step->request_count; i++)
        put_request(out, &step->requests[i]);
}

static gf_step_request get_request(gf_decoder *in)
{
    unsigned shape = gf_get(in);
    gf_step_request request = {.framing = shape / 2 % FRAMINGS,
                               .inject = shape / 2 / FRAMINGS % INJECTIONS};
    bool argued = shape >= 2 * SHAPES && in->format >= GF_REPEATING_FORMAT;
    if (argued)
        request.arguments = gf_get_bytes(in);
    if (shape >= (argued ? 3 : 1) * SHAPES && in->format >= GF_GUARDED_FORMAT)
        gf_guards_decode(in, &request);
    if (shape % 2 == 1) {
        request.raw = gf_get_bytes(in);
        return request;
    }
    unsigned fields = gf_get(in);
    request.token = fields % TOKENS;
    request.blocked = fields / TOKENS;
    request.tool = gf_get_bytes(in);
    return request;
}

static void decode(gf_decoder *in, gf_step *step)
{
    size_t count = gf_get_count(in, 2);
    step->requests = count ? gf_arena_alloc(in->arena, count, sizeof *step->requests) : NULL;
    while (step->request_count < count && in->left > 0)
        step->requests[step->request_count++] = get_request(in);
}

/* Returns whether a handler run for it could be told from its neighbours'. */
static bool fit_request(gf_step_request *request, const gf_wire *wire, const gf_policy *policy)
{
    if (wire->write == NULL || request->framing > GF_FRAME_MERGED)
        request->framing = GF_FRAME_WHOLE;
    if (policy->has_callers ||
        request->inject >
            (wire->reply_can_fail ? GF_INJECT_REPLY_FAILS : GF_INJECT_UNENCODABLE_RESULT))
        request->inject = GF_INJECT_NOTHING;
    if (request->raw.data != NULL) {
        *request = (gf_step_request){
            .raw = request->raw, .framing = request->framing, .inject = request->inject};
        return true;
    }
    if (policy->token == GF_TOKEN_UNUSED || request->token > GF_TOKEN_EXTENDED)
        request->token = GF_TOKEN_RIGHT;
    if (request->tool.data == NULL)
        request->tool = gf_bytes_of("");
    int tool = gf_policy_tool(policy, request->tool);
    request->blocked &= tool < 0 ? 0 : (1U << policy->tools[tool].blocked_count) - 1;
    gf_guards_fit(request, policy);
    if (request->arguments.data != NULL && !gf_arguments_fit(request, policy))
        request->arguments = (gf_bytes){0};
    return tool < 0 || (policy->tools[tool].marked && request->escape == GF_ESCAPE_NONE);
}

static void unmerge(gf_step_request *request)
{
    if (request->framing == GF_FRAME_MERGED)
        request->framing = GF_FRAME_WHOLE;
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    step->requests = given->requests;
    const gf_wire *wire = policy->transports[step->transport].wire;
    size_t kept = 0;
    bool raw_in_batch = false;
    for (size_t i = 0; i < given->request_count; i++) {
        gf_step_request request = step->requests[i];
        bool raw = request.raw.data != NULL;
        if (raw ? wire->write == NULL : !gf_spelling_allows(&policy->names, request.tool))
            continue;
        bool marked = fit_request(&request, wire, policy);
        if (!marked)
            unmerge(&request);
        if (kept > 0 && (!marked || (raw && raw_in_batch)))
            unmerge(&step->requests[kept - 1]);
        raw_in_batch = raw || (raw_in_batch && step->requests[kept - 1].framing == GF_FRAME_MERGED);
        step->requests[kept++] = request;
    }
    step->request_count = kept;
    if (kept > 0)
        unmerge(&step->requests[kept - 1]);
}

static const char *find_nonsense(const gf_step *step)
{
    for (size_t i = 0, raws = 0; i < step->request_count; i++) {
        bool merged = step->requests[i].framing == GF_FRAME_MERGED;
        raws += step->requests[i].raw.data != NULL;
        if (raws > 1)
            return "merges two raw requests, whose handler runs could not be told apart";
        if (merged && i + 1 == step->request_count)
            return "merges its last request with a next one";
        raws = merged ? raws : 0;
    }
    return NULL;
}

static const char *find_request_need(const gf_step *step, size_t index, const gf_policy *policy)
{
    const gf_step_request *request = &step->requests[index];
    const gf_wire *wire = policy->transports[step->transport].wire;
    int tool = request->raw.data ? -1 : gf_policy_tool(policy, request->tool);
    bool merged =
        request->framing == GF_FRAME_MERGED || (index && request[-1].framing == GF_FRAME_MERGED);
    if (wire->write == NULL && (request->raw.data != NULL || request->framing != GF_FRAME_WHOLE))
        return "the transport \"socket\" or \"file\", for a raw, split or merged request";
    if (!wire->reply_can_fail && request->inject == GF_INJECT_REPLY_FAILS)
        return "the transport \"file\", for a reply that fails";
    if (request->token != GF_TOKEN_RIGHT && policy->token == GF_TOKEN_UNUSED)
        return "a policy with a \"token\"";
    if (merged && tool >= 0 && !policy->tools[tool].marked)
        return "{id} in the arguments of each tool whose requests it merges";
    if (request->raw.data == NULL && !gf_spelling_allows(&policy->names, request->tool))
        return "a name that the policy's \"limits\" rule out";
    if (request->arguments.data != NULL && !gf_arguments_fit(request, policy))
        return "other \"arguments\": they must keep the samples' types and {id}, and go neither "
               "with \"raw\", \"blocked\" or \"escape\" nor to an MCP server";
    gf_step_request fitted = *request;
    gf_guards_fit(&fitted, policy);
    if (!gf_request_equal(&fitted, request) || (merged && request->escape != GF_ESCAPE_NONE))
        return "a scope, an identity or an approval that the policy lacks";
    return NULL;
}

static bool check(const gf_step *step, const gf_policy *policy, gf_error *error)
{
    const char *need = NULL;
    for (size_t i = 0; need == NULL && i < step->request_count; i++)
        need = find_request_need(step, i, policy);
    return need == NULL || gf_fail(error, "needs %s", need);
}

const gf_field gf_field_requests = {
    .keys = {{"requests", JSON_ARRAY}},
    .read = read_field,
    .write = write_field,
    .encode = encode,
    .decode = decode,
    .fit = fit,
    .find_nonsense = find_nonsense,
    .check = check,
};
