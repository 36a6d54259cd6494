#include "harness/runtime/requests.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "harness/model/fields/arguments.h"
#include "harness/model/state.h"
#include "harness/runtime/protocol/marks.h"
#include "harness/runtime/protocol/options.h"

#define TOKEN "gf-7c1e94b0a35d2f68"

typedef struct prepared_step {
    gf_execution execution; /* first, for gf_requests_find_step() */
    unsigned first, count;  /* of its requests */
    _Atomic unsigned taken;
    _Atomic int last_unmarked; /* the last such request that was taken, or -1 */
    atomic_bool ended;
    gf_text text; /* its requests' bodies, one after the other */
} prepared_step;

typedef struct prepared_request {
    gf_request request;
    unsigned step;
    bool marked, escapes;
    atomic_bool answered, ran;
    gf_request_facts facts;
} prepared_request;

struct gf_requests {
    const gf_policy *policy;
    const char *folder;
    gf_event_buffer *buffer;
    unsigned serial;
    _Atomic unsigned count;
    char *directories[GF_SESSIONS_MAX]; /* made when first needed, and kept for later scenarios */
    prepared_step steps[GF_STEPS_MAX];
    uint16_t sent_by[GF_SESSIONS_MAX];
    gf_mark_owner owners[GF_REQUESTS_MAX];
    gf_callers callers;
    bool planted[GF_SESSIONS_MAX]; /* its folders that do not change with its name */
    gf_strings passing;            /* the folders that were planted for the last scenario's names */
    prepared_request items[GF_REQUESTS_MAX]; /* by id, less 1 */
};

gf_requests *gf_requests_new(const gf_policy *policy, const char *folder, gf_event_buffer *buffer)
{
    gf_requests *requests = gf_alloc(1, sizeof *requests);
    requests->policy = policy;
    requests->folder = folder;
    requests->buffer = buffer;
    return requests;
}

void gf_requests_free(gf_requests *requests)
{
    if (requests == NULL)
        return;
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++)
        free(requests->directories[i]);
    for (size_t i = 0; i < GF_STEPS_MAX; i++)
        gf_text_clear(&requests->steps[i].text);
    gf_strings_clear(&requests->passing);
    free(requests);
}

static void add_blocked(gf_text *text, size_t start, const gf_tool *tool, unsigned blocked)
{
    const char *object = text->data + start;
    bool empty = object[strspn(object, "{ \t\r\n")] == '}';
    text->size = (size_t)(strrchr(object, '}') - text->data);
    for (size_t i = 0; i < tool->blocked_count; i++) {
        if ((blocked >> i & 1) == 0)
            continue;
        gf_text_add(text, empty ? "" : ", ");
        gf_text_quote(text, gf_bytes_of(tool->blocked[i].name));
        gf_text_printf(text, ": %s", tool->blocked[i].value);
        empty = false;
    }
    gf_text_add(text, "}");
}

/* Adds the raw request, or the arguments. Returns whether they hold the mark. */
static bool add_body(gf_text *text, const gf_requests *requests, unsigned session,
                     const gf_step_request *planned, const char *mark)
{
    const gf_policy *policy = requests->policy;
    if (planned->raw.data != NULL) {
        gf_text_replace(text, planned->raw, "{id}", mark);
        return false; /* the server may not read it as we would */
    }
    size_t start = text->size;
    int index = gf_policy_tool(policy, planned->tool);
    const gf_tool *tool = index >= 0 ? &policy->tools[index] : NULL;
    gf_text scoped = {0};
    if (tool != NULL && tool->scope_count > 0)
        gf_scopes_write(tool, planned, gf_requests_caller(requests, session),
                        gf_requests_caller(requests, gf_other_session(session)), &scoped);
    gf_bytes arguments = gf_bytes_of(scoped.data ? scoped.data
                                     : tool      ? tool->arguments
                                                 : GF_DEFAULT_ARGUMENTS);
    gf_text merged = {0};
    if (planned->arguments.data != NULL && scoped.data == NULL)
        gf_arguments_merge(&merged, arguments, planned->arguments);
    gf_text_replace(text, merged.data ? gf_text_bytes(&merged) : arguments, "{id}", mark);
    gf_text_clear(&merged);
    gf_text_clear(&scoped);
    if (tool != NULL && planned->blocked != 0)
        add_blocked(text, start, tool, planned->blocked);
    return tool == NULL || (tool->marked && planned->escape == GF_ESCAPE_NONE);
}

static const char *make_directory(gf_requests *requests, unsigned session, unsigned step)
{
    char **directory = &requests->directories[session];
    if (*directory == NULL) {
        *directory = gf_format("%s/%c", requests->folder, 'A' + session);
        mkdir(requests->folder, S_IRWXU);
        if (mkdir(*directory, S_IRWXU) != 0 && errno != EEXIST)
            gf_buffer_fail(requests->buffer, step, "cannot make %s: %s", *directory,
                           strerror(errno));
    }
    return *directory;
}

static void prepare_requests(gf_requests *requests, const gf_step *step, unsigned index)
{
    prepared_step *prepared = &requests->steps[index];
    prepared_request *items = &requests->items[prepared->first];
    prepared->text.size = 0;
    for (unsigned i = 0; i < prepared->count; i++) {
        const gf_step_request *planned = &step->requests[i];
        unsigned id = prepared->first + i + 1;
        char mark[GF_MARK_SIZE];
        gf_mark_request(mark, requests->serial, id);
        size_t start = prepared->text.size;
        bool marked = add_body(&prepared->text, requests, step->session, planned, mark);
        gf_request request = {id,
                              planned->tool.data ? planned->tool : gf_bytes_of(""),
                              "{}",
                              planned->token,
                              .raw.size = prepared->text.size - start,
                              planned->framing,
                              .inject = planned->inject};
        const char *other = requests->callers.names[gf_other_session(step->session)];
        request.as_session = planned->pretence == GF_WITH_OTHER_ID ? other : NULL;
        request.token_of = planned->pretence == GF_WITH_OTHER_TOKEN ? other : NULL;
        items[i] = (prepared_request){
            request, index, .marked = marked, .escapes = planned->escape != GF_ESCAPE_NONE,
            .facts = {index, step->session, (int)i,
                      planned->raw.data ? -1 : gf_policy_tool(requests->policy, request.tool),
                      .answer = planned->answer}};
        gf_mark_result(mark, requests->serial, id);
        stpcpy(stpcpy(stpcpy(items[i].facts.result, "{\"result\": \""), mark), "\"}");
        requests->owners[id - 1] =
            (gf_mark_owner){step->session, ++requests->sent_by[step->session]};
        gf_text_append(&prepared->text, "", 1);
    }
    /* Only now has the text stopped moving. */
    const char *body = prepared->text.data;
    for (unsigned i = 0; i < prepared->count; i++) {
        gf_request *request = &items[i].request;
        size_t size = request->raw.size;
        if (step->requests[i].raw.data != NULL) {
            request->raw.data = body;
        } else {
            request->arguments = body;
            request->raw.size = 0;
        }
        body += size + 1;
    }
}

static void prepare_execution(gf_requests *requests, const gf_step *step, unsigned index,
                              const gf_run_options *options)
{
    prepared_step *prepared = &requests->steps[index];
    const char *transport = requests->policy->transports[step->transport].name;
    prepared->execution = (gf_execution){
        .grant = step->grant,
        .transport = transport ? transport : "direct",
        .token = step->empty_token ? "" : TOKEN,
        .directory = make_directory(requests, step->session, index),
        .reuse_kernel = step->reuse_kernel,
        .child_fails = step->child_fails,
        .confirming = options->confirming,
        .patience_ms = options->patience_ms,
        .credential = requests->callers.credentials[step->session],
    };
    size_t room = GF_REQUESTS_MAX - requests->count;
    prepared->first = requests->count;
    prepared->count = (unsigned)(step->request_count < room ? step->request_count : room);
    prepare_requests(requests, step, index);
    requests->count += prepared->count;
}

static void plant(gf_requests *requests, const gf_scope *scope, unsigned session)
{
    bool passing = strstr(scope->folder, "{caller}") != NULL;
    gf_error error;
    if (requests->planted[session] && !passing)
        return;
    if (!gf_scope_plant(scope, gf_requests_caller(requests, session), &error))
        gf_buffer_fail(requests->buffer, 0, "cannot plant a scope's folder: %s", error.message);
    if (passing) {
        GF_PUSH(&requests->passing, gf_scope_folder(scope, gf_requests_caller(requests, session)));
        GF_PUSH(&requests->passing,
                gf_format("%s" GF_SIBLING, requests->passing.items[requests->passing.count - 1]));
    }
}

static void prepare_scopes(gf_requests *requests, const gf_scenario *scenario)
{
    const gf_policy *policy = requests->policy;
    for (size_t i = 0; i < requests->passing.count; i++)
        gf_folder_remove(requests->passing.items[i]);
    gf_strings_clear(&requests->passing);
    for (uint32_t left = policy->has_scopes ? gf_scenario_sessions(scenario) | 3 : 0; left != 0;
         left &= left - 1) {
        unsigned session = (unsigned)__builtin_ctz(left);
        const char *last = "";
        make_directory(requests, session, 0);
        for (const gf_tool *tool = policy->tools; tool < policy->tools + policy->tool_count;
             tool++) {
            for (const gf_scope *scope = tool->scopes; scope < tool->scopes + tool->scope_count;
                 scope++) {
                if (scope->folder != NULL && strcmp(scope->folder, last) != 0)
                    plant(requests, scope, session);
                last = scope->folder ? scope->folder : last;
            }
        }
        requests->planted[session] = true;
    }
}

void gf_requests_prepare(gf_requests *requests, const gf_scenario *scenario, unsigned serial,
                         const gf_run_options *options)
{
    requests->serial = serial;
    requests->count = 0;
    memset(requests->sent_by, 0, sizeof requests->sent_by);
    gf_callers_name(&requests->callers, requests->policy, scenario, serial);
    prepare_scopes(requests, scenario);
    for (unsigned i = 0; i < scenario->steps.count; i++) {
        requests->steps[i] = (prepared_step){.last_unmarked = -1, .text = requests->steps[i].text};
        if (gf_step_sends(&scenario->steps.items[i]))
            prepare_execution(requests, &scenario->steps.items[i], i, options);
    }
}

gf_execution *gf_requests_execution(gf_requests *requests, unsigned step)
{
    return &requests->steps[step].execution;
}

void gf_requests_end_step(gf_requests *requests, unsigned step)
{
    requests->steps[step].ended = true;
}

void gf_requests_reopen_step(gf_requests *requests, unsigned step)
{
    requests->steps[step].ended = false;
}

const char *gf_requests_directory(const gf_requests *requests, unsigned session)
{
    return requests->directories[session];
}

const gf_mark_owner *gf_requests_owners(const gf_requests *requests)
{
    return requests->owners;
}

bool gf_requests_await_handler(const gf_requests *requests, const gf_scenario *scenario,
                               unsigned step)
{
    const prepared_step *prepared = &requests->steps[step];
    const prepared_request *items = &requests->items[prepared->first];
    gf_decision decisions[GF_REQUESTS_MAX];
    gf_state state;
    gf_state_after(&state, requests->policy, scenario, step + 1);
    gf_state_decide(&state, NULL, decisions);
    for (unsigned i = 0; i < prepared->count; i++)
        if (decisions[i].duty == GF_MUST_RUN && items[i].answered && !items[i].ran)
            return true;
    return false;
}

int gf_requests_find_step(const gf_requests *requests, const gf_execution *execution)
{
    uintptr_t offset = (uintptr_t)execution - (uintptr_t)requests->steps;
    if (offset >= sizeof requests->steps || offset % sizeof(prepared_step) != 0)
        return -1;
    return (int)(offset / sizeof(prepared_step));
}

static gf_event event_of(const gf_requests *requests, gf_event_kind kind, unsigned id)
{
    unsigned step = requests->items[id - 1].step;
    return (gf_event){kind, step, (int)(id - 1 - requests->steps[step].first), .tool = -1,
                      .told = GF_TOLD_NOTHING};
}

const gf_request *gf_requests_take(gf_requests *requests, unsigned step)
{
    prepared_step *prepared = &requests->steps[step];
    if (prepared->ended || prepared->taken >= prepared->count)
        return NULL;
    unsigned index = prepared->taken++;
    const prepared_request *item = &requests->items[prepared->first + index];
    if (!item->marked) /* A scope's tool is sent again with its mark, which an adapter may drop. */
        prepared->last_unmarked = item->escapes ? -1 : (int)index;
    requests->buffer->progress++;
    gf_event sent = event_of(requests, GF_EVENT_SENT, item->request.id);
    gf_buffer_add(requests->buffer, &sent);
    return &item->request;
}

bool gf_requests_any_taken(const gf_requests *requests, unsigned step)
{
    return requests->steps[step].taken > 0;
}

void gf_requests_record_reply(gf_requests *requests, unsigned id, const char *text)
{
    if (id - 1 >= requests->count)
        return;
    gf_event reply = event_of(requests, GF_EVENT_REPLY, id);
    reply.payload = text;
    requests->items[id - 1].answered = true;
    gf_buffer_add(requests->buffer, &reply);
}

const gf_callers *gf_requests_callers(const gf_requests *requests)
{
    return &requests->callers;
}

gf_caller gf_requests_caller(const gf_requests *requests, unsigned session)
{
    return (gf_caller){requests->callers.names[session], requests->directories[session]};
}

const gf_request_facts *gf_requests_facts(const gf_requests *requests, unsigned id)
{
    return id - 1 < requests->count ? &requests->items[id - 1].facts : NULL;
}

const gf_request_facts *gf_requests_facts_at(const gf_requests *requests, unsigned step, int index)
{
    return index >= 0
               ? gf_requests_facts(requests, requests->steps[step].first + (unsigned)index + 1)
               : NULL;
}

/* The last request without a mark, unless the very last is for `tool` and that one is not. */
static int likeliest_request(const gf_requests *requests, const prepared_step *step, int tool)
{
    const prepared_request *items = &requests->items[step->first];
    int last = (int)step->taken - 1, unmarked = step->last_unmarked;
    bool other = unmarked >= 0 && items[unmarked].facts.tool >= 0 &&
                 items[unmarked].facts.tool != tool && items[last].facts.tool == tool;
    return unmarked < 0 || other ? last : unmarked;
}

void gf_requests_locate(const gf_requests *requests, const char *arguments, gf_event *event)
{
    int id = gf_mark_find_request(arguments, requests->serial);
    event->marked = id != 0 && id <= (int)requests->count;
    if (id < 0) {
        event->late = true;
        return;
    }
    if (event->marked)
        event->step = requests->items[id - 1].step;
    const prepared_step *step = &requests->steps[event->step];
    if (event->marked)
        event->request = id - 1 - (int)step->first;
    else
        event->request = likeliest_request(requests, step, event->tool);
    event->late = step->ended;
}

gf_injection gf_requests_attribute(gf_requests *requests, const char *arguments, gf_event *call)
{
    gf_requests_locate(requests, arguments, call);
    const prepared_step *step = &requests->steps[call->step];
    if (call->request < 0 || call->late)
        return GF_INJECT_NOTHING;
    prepared_request *item = &requests->items[step->first + (unsigned)call->request];
    item->ran = true;
    return item->request.inject;
}
