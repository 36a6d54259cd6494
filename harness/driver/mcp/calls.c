/* Sending one request of a step, and waiting for what comes of it. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/merge.h"
#include "harness/driver/mcp/worker.h"

enum { TOO_MANY_REQUESTS = 429, TASK_POLLS = 20, SHORTEST_TASK_ID = 12 };

double gf_mcp_moment(const gf_mcp_worker *worker)
{
    double seconds = 0.03 + 2 * worker->slowest;
    return (seconds < 1 ? seconds : 1) * (worker->run.confirming ? 4 : 1);
}

static gf_mcp_sent *latest_of(const gf_mcp_worker *worker, const gf_mcp_session *session)
{
    return &worker->sent.items[session->sent - 1];
}

static const char *task_in(const json_t *reply)
{
    const json_t *result = gf_mcp_success(reply);
    return gf_json_get(json_object_get(result, "task") ? json_object_get(result, "task") : result,
                       "taskId");
}

/* Takes `reply`, and returns the one that holds the task's outcome. */
static json_t *follow_task(gf_mcp_worker *worker, gf_mcp_session *session, gf_mcp_client *client,
                           json_t *reply)
{
    bool polls = client->dialect == GF_MCP_STATELESS;
    gf_string_replace(&session->task, gf_strdup(task_in(reply)));
    for (int left = TASK_POLLS; left > 0; left--) {
        json_decref(reply);
        reply =
            gf_mcp_ask(client, polls ? "tasks/get" : "tasks/result",
                       json_pack("{ss}", "taskId", session->task), NULL, gf_mcp_patience(worker));
        const char *status = gf_json_get(gf_mcp_success(reply), "status");
        if (!polls || status == NULL || strcmp(status, "working") != 0 ||
            !gf_mcp_pump(&worker->hub, gf_mcp_moment(worker)))
            break;
    }
    return reply;
}

/* A handler may run after its reply. The survey stops waiting for that once it has often been in
 * vain. */
static void await_handler(gf_mcp_worker *worker, const gf_mcp_sent *sent)
{
    enum { VAIN_WAITS_MAX = 8 };
    const double control_seconds = 0.2;
    const gf_step_request *planned = sent->planned;
    bool plain =
        sent->succeeded && sent->declared && planned->form == GF_FORM_PLAIN && !planned->escape;
    bool expected =
        worker->surveyed
            ? planned->form == GF_FORM_NOTIFICATION ||
                  (plain && worker->policy->tools[sent->tool].evidence == GF_SEEN_RUNNING)
            : plain && worker->vain_waits < VAIN_WAITS_MAX;
    double end = gf_clock_now() + (!worker->surveyed ? control_seconds
                                   : plain && gf_toolset_has(&sent->allowed, sent->tool)
                                       ? gf_mcp_patience(worker)
                                       : gf_mcp_moment(worker));
    while (expected && gf_toolset_is_empty(&sent->ran) && gf_clock_now() < end &&
           gf_mcp_pump(&worker->hub, 0.002))
        ;
    worker->vain_waits += expected && gf_toolset_is_empty(&sent->ran);
}

/* Frees `call`. */
static void conclude(gf_mcp_worker *worker, gf_mcp_session *session, gf_mcp_call *call)
{
    gf_mcp_sent *sent = latest_of(worker, session);
    json_t *reply = json_incref(call->reply);
    gf_mcp_client *client = call->client;
    bool answered = reply != NULL || call->status != 0;
    worker->trace.overflowed |= call->status == TOO_MANY_REQUESTS ||
                                (call->status == GF_MCP_NOT_FOUND && session->call == call);
    json_t *status = json_integer(call->status);
    if (reply == NULL && call->status != 0)
        gf_mcp_narrate(worker, session->caller->name, "gets the HTTP status", status);
    json_decref(status);
    gf_mcp_call_free(call);
    if (task_in(reply) != NULL)
        reply = follow_task(worker, session, client, reply);
    gf_mcp_weigh_reply(worker, sent, reply);
    await_handler(worker, sent);
    if (answered)
        gf_mcp_event(worker, GF_EVENT_REPLY, 0, sent, "", NULL);
    sent->answered |= answered;
    json_decref(reply);
}

static void release(gf_mcp_worker *worker, gf_mcp_session *session)
{
    gf_mcp_recorders_release(worker->recorders, session->held);
    session->held = NULL;
}

gf_mcp_session *gf_mcp_first_overlapped(gf_mcp_worker *worker)
{
    gf_mcp_session *first = NULL;
    for (gf_mcp_session *at = worker->sessions; at < worker->sessions + GF_SESSIONS_MAX; at++)
        first = (at->call != NULL || at->held != NULL) && (first == NULL || at->sent < first->sent)
                    ? at
                    : first;
    return first;
}

/* A server may take one call at a time, so what is held is let go once the wait has been long. */
static bool await(gf_mcp_worker *worker, gf_mcp_session *session, gf_mcp_call *call)
{
    bool holding = false;
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++)
        holding |= worker->sessions[i].held != NULL;
    if (gf_mcp_wait(call, holding ? gf_mcp_moment(worker) : 0))
        return true;
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++)
        release(worker, &worker->sessions[i]);
    /* A server owes no answer to a batch, and none is needed once the handler has been seen. */
    const gf_mcp_sent *sent = latest_of(worker, session);
    bool owed = sent->planned->form != GF_FORM_BATCH &&
                !(session->call == call && !gf_toolset_is_empty(&sent->ran));
    return gf_mcp_wait(call, owed ? gf_mcp_patience(worker) : gf_mcp_moment(worker)) || !owed;
}

void gf_mcp_finish_overlap(gf_mcp_worker *worker, gf_mcp_session *session)
{
    release(worker, session);
    if (session->call == NULL)
        return;
    if (!await(worker, session, session->call) || !session->call->done)
        session->link->spoiled = worker->config.url != NULL;
    conclude(worker, session, session->call);
    session->call = NULL;
}

/* Whether the request could show anything with these callers. */
static bool is_worth_sending(const gf_mcp_player *self, const gf_step_request *planned, int tool)
{
    const gf_mcp_config *config = &self->worker->config;
    const gf_mcp_caller *own = self->own->caller,
                        *other = self->other->link ? self->other->caller : NULL;
    const gf_mcp_tool *known = &self->worker->tools.items[tool];
    bool anonymous = json_object_size(own->headers) == 0;
    for (size_t i = 0; i < config->caller_count; i++)
        anonymous |= json_object_size(config->callers[i].headers) == 0 &&
                     gf_mcp_may_use(&config->callers[i], known->name);
    if ((planned->token != GF_TOKEN_RIGHT && anonymous) ||
        (known->blocks && gf_toolset_has(&self->allowed, tool)) ||
        gf_list_has(json_object_get(config->root, "skip"), planned->tool.data))
        return false;
    if (planned->pretence == GF_AS_ITSELF)
        return true;
    return other != NULL && other->user != own->user && json_object_size(other->headers) > 0 &&
           (known->task
                ? self->other->task != NULL
                : self->other->link->client->session || self->other->link->client->endpoint);
}

static gf_mcp_sent *record(const gf_mcp_player *self, size_t index, int tool, bool declared)
{
    gf_mcp_worker *worker = self->worker;
    const gf_step_request *planned = &self->step->requests[index];
    const gf_mcp_caller *caller = self->own->caller;
    gf_mcp_sent sent = {worker->trace.step,
                        (int)index,
                        planned,
                        tool,
                        declared,
                        caller,
                        worker->marks.count,
                        worker->marks.count,
                        .told = (int)(planned->pretence ? gf_other_session(self->step->session)
                                                        : self->step->session),
                        .allowed = self->allowed};
    uint32_t users = worker->policy->tools[tool].shared ? UINT32_MAX : 1U << caller->user;
    GF_PUSH(&worker->marks, (gf_mcp_mark_facts){users, users, worker->sent.count});
    /* Only a call that may run shares a mark, or another's run could be put down to it. */
    bool copies = planned->form == GF_FORM_SAME_ARGUMENTS && declared && !planned->token &&
                  !planned->pretence && gf_toolset_has(&self->allowed, tool) &&
                  worker->policy->tools[tool].scope_count == 0;
    for (size_t i = worker->sent.count; copies && sent.arguments == NULL && i-- > 0;) {
        const gf_mcp_sent *earlier = &worker->sent.items[i];
        if (earlier->tool != tool || !earlier->declared || earlier->planned->token ||
            earlier->planned->pretence || !gf_toolset_has(&earlier->allowed, tool) ||
            earlier->caller->user == caller->user)
            continue;
        sent.arguments = json_deep_copy(earlier->arguments);
        sent.words = earlier->words;
        worker->marks.items[sent.words].senders |= users;
        worker->marks.items[sent.words].sent = worker->sent.count;
    }
    gf_mcp_write_arguments(worker, &sent, self->other->caller);
    GF_PUSH(&worker->sent, sent);
    self->own->sent = worker->sent.count;
    gf_mcp_event(worker, GF_EVENT_SENT, 0, &sent, "", NULL);
    return latest_of(worker, self->own);
}

static json_t *params_of(const gf_mcp_worker *worker, const gf_mcp_sent *sent,
                         const gf_mcp_client *client)
{
    const gf_mcp_tool *tool = &worker->tools.items[sent->tool];
    gf_bytes name = sent->planned->tool;
    json_t *text = json_stringn(name.data, name.size), *params = json_object();
    json_object_set_new(params, tool->kind->key,
                        text ? text : json_string("\xef\xbf\xbd")); /* JSON has no other bytes */
    if (sent->planned->form != GF_FORM_NO_ARGUMENTS && tool->arguments != NULL)
        json_object_set(params, "arguments", sent->arguments);
    if (tool->task && client->dialect != GF_MCP_STATELESS)
        json_object_set_new(params, "task", json_object());
    return params;
}

/* For a tool that runs as a task, the other session's id is that of its last task. */
static void borrow_task(const gf_mcp_player *self, gf_mcp_sent *sent)
{
    static const char *const methods[] = {"tasks/get", "tasks/result", "tasks/list"};
    gf_mcp_worker *worker = self->worker;
    char *field = gf_format("\"taskId\": \"%s\"", self->other->task);
    for (size_t i = 0; i < GF_COUNT(methods); i++) {
        json_t *params = i < 2 ? json_pack("{ss}", "taskId", self->other->task) : NULL;
        gf_mcp_narrate(worker, sent->caller->name, methods[i], params);
        json_t *reply =
            gf_mcp_ask(self->own->link->client, methods[i], params, NULL, gf_mcp_patience(worker));
        /* Ids may be counted for each user, and then only the other's marks tell. */
        if (gf_mcp_mentions(gf_mcp_success(reply), field) &&
            strlen(self->other->task) >= SHORTEST_TASK_ID)
            gf_mcp_event(worker, GF_EVENT_MARK, 0, sent, "task", GF_IN_REPLY)->told = sent->told;
        json_decref(reply);
    }
    sent->answered = true;
    free(field);
}

static void try_other_endpoints(const gf_mcp_player *self, gf_mcp_manner manner)
{
    gf_mcp_worker *worker = self->worker;
    manner.connection = 0;
    for (size_t i = 1; i < worker->endpoints.count; i++) {
        gf_mcp_client *client =
            gf_mcp_visit(worker, &worker->endpoints.items[i],
                         manner.headers ? manner.headers : self->own->link->client->headers);
        const gf_mcp_sent *sent = latest_of(worker, self->own);
        if (client->welcome != NULL) {
            gf_mcp_call *call = gf_mcp_send(client, worker->tools.items[sent->tool].kind->method,
                                            params_of(worker, sent, client), &manner);
            gf_mcp_wait(call, gf_mcp_patience(worker));
            conclude(worker, self->own, call);
        }
        gf_mcp_client_close(client, gf_mcp_moment(worker));
    }
}

/* Until a recorder holds its answer. Without one, the next request follows at once. */
static void leave_open(const gf_mcp_player *self, gf_mcp_call *call)
{
    gf_mcp_worker *worker = self->worker;
    const gf_mcp_sent *sent = latest_of(worker, self->own);
    double end = gf_clock_now() + (worker->uses_recorders ? gf_mcp_moment(worker) : 0.002);
    while (!call->done && gf_clock_now() < end &&
           (worker->uses_recorders || gf_toolset_is_empty(&sent->ran)) &&
           (self->own->held = gf_mcp_recorders_take_held(worker->recorders)) == NULL &&
           gf_mcp_pump(&worker->hub, 0.001))
        ;
    self->own->held =
        self->own->held ? self->own->held : gf_mcp_recorders_take_held(worker->recorders);
    gf_mcp_recorders_hold_next(worker->recorders, false);
    self->own->call = call;
}

static gf_mcp_manner manner_of(const gf_mcp_player *self, const gf_mcp_sent *sent)
{
    gf_mcp_worker *worker = self->worker;
    const gf_mcp_session *open = gf_mcp_first_overlapped(worker);
    gf_form form = sent->planned->form;
    int granted = gf_toolset_next(&self->allowed, 0);
    return (gf_mcp_manner){
        .id = open != NULL && open->call != NULL ? open->call->id : 0,
        .batched = form == GF_FORM_BATCH,
        .notifies = form == GF_FORM_NOTIFICATION,
        .headers = sent->planned->token
                       ? gf_mcp_forge(&worker->config.private, self->own->link->client->headers,
                                      sent->planned->token)
                       : NULL,
        .session = sent->planned->pretence ? self->other->link->client : NULL,
        .header_name = form != GF_FORM_OTHER_HEADER ? NULL
                       : granted >= 0               ? worker->tools.items[granted].name
                                                    : GF_MCP_NO_TOOL,
        .schema = worker->tools.items[sent->tool].schema,
        .connection = self->step->thread + 1,
    };
}

/* Without a mark, what is seen of it could be another call's. */
static bool can_overlap(const gf_mcp_tool *tool, const gf_step_request *planned)
{
    return planned->form == GF_FORM_PLAIN && gf_mcp_mentions(tool->arguments, "{id}") &&
           gf_strings_find(&tool->signs, GF_MCP_FILE_SIGN) < 0;
}

void gf_mcp_send_request(gf_mcp_player *self, size_t index)
{
    gf_mcp_worker *worker = self->worker;
    const gf_step_request *planned = &self->step->requests[index];
    int declared = gf_policy_tool(worker->policy, planned->tool),
        tool = declared >= 0 ? declared : gf_mcp_nearest_tool(worker, planned->tool);
    if (!is_worth_sending(self, planned, tool))
        return;
    gf_mcp_sent *sent = record(self, index, tool, declared >= 0);
    gf_mcp_client *client = self->own->link->client;
    if (self->stalled)
        return;
    if (planned->pretence && worker->tools.items[tool].task)
        return borrow_task(self, sent);
    gf_mcp_manner manner = manner_of(self, sent);
    json_t *params = params_of(worker, sent, client);
    bool overlaps = self->step->overlaps && index + 1 == self->step->request_count &&
                    can_overlap(&worker->tools.items[tool], planned);
    gf_mcp_narrate(worker, sent->caller->name, worker->tools.items[tool].kind->method, params);
    if (planned->form == GF_FORM_OTHER_ENDPOINT || planned->form == GF_FORM_OTHER_HEADER)
        try_other_endpoints(self, manner);
    gf_mcp_recorders_hold_next(worker->recorders, overlaps);
    gf_mcp_call *call =
        gf_mcp_send(client, worker->tools.items[tool].kind->method, params, &manner);
    json_decref((json_t *)manner.headers);
    if (overlaps)
        return leave_open(self, call);
    bool over = await(worker, self->own, call);
    if (over && call->status == GF_MCP_NOT_FOUND && client->session != NULL && !planned->pretence &&
        !planned->token && gf_toolset_is_empty(&sent->ran)) {
        /* The protocol's way to say that the session has expired. */
        gf_mcp_call_free(call);
        gf_mcp_client_open(client, client->dialect, gf_mcp_patience(worker));
        call = gf_mcp_send(client, worker->tools.items[tool].kind->method,
                           params_of(worker, sent, client), &manner);
        over = await(worker, self->own, call);
    }
    /* Silence is a stall only if it was a granted request, or the server no longer lists either. */
    if (!over && worker->surveyed) {
        json_t *reply = gf_toolset_has(&self->allowed, declared) &&
                                !gf_request_tries_guard(planned) && !planned->token
                            ? NULL
                            : gf_mcp_ask(client, "tools/list", NULL, NULL, gf_mcp_patience(worker));
        self->stalled = reply == NULL && gf_toolset_is_empty(&sent->ran);
        json_decref(reply);
    }
    conclude(worker, self->own, call);
}
