/* Playing a scenario's steps as callers. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/merge.h"
#include "harness/driver/forked/output.h"
#include "harness/driver/mcp/worker.h"
#include "harness/model/state.h"

enum { TOO_MANY_REQUESTS = 429, TASK_POLLS = 20 };

typedef struct player {
    gf_mcp_worker *worker;
    const gf_step *step;
    gf_mcp_session *own, *other;
    gf_toolset allowed;
    bool stalled;
} player;

/* What a request that needs no answer is given, and one that runs beside a held one. */
static double moment(const gf_mcp_worker *worker)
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
            !gf_mcp_pump(&worker->hub, moment(worker)))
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
                                       : moment(worker));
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
    worker->trace.overflowed |= call->status == TOO_MANY_REQUESTS;
    if (reply == NULL && call->status != 0)
        gf_mcp_narrate(
            worker, session->caller->name,
            call->status / 100 == 2 ? "is told that it was accepted" : "is refused by HTTP", NULL);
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

static gf_mcp_session *first_overlapped(gf_mcp_worker *worker)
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
    if (gf_mcp_wait(call, holding ? moment(worker) : 0))
        return true;
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++)
        release(worker, &worker->sessions[i]);
    /* A server owes no answer to a batch, and none is needed once the handler has been seen. */
    const gf_mcp_sent *sent = latest_of(worker, session);
    bool owed = sent->planned->form != GF_FORM_BATCH &&
                !(session->call == call && !gf_toolset_is_empty(&sent->ran));
    return gf_mcp_wait(call, owed ? gf_mcp_patience(worker) : moment(worker)) || !owed;
}

static void finish_overlap(gf_mcp_worker *worker, gf_mcp_session *session)
{
    release(worker, session);
    if (session->call == NULL)
        return;
    if (!await(worker, session, session->call) || !session->call->done)
        session->link->spoiled = worker->config.url != NULL;
    conclude(worker, session, session->call);
    session->call = NULL;
}

/* Each header's credential, with a change that no lenient decoder overlooks. */
static json_t *forge(const json_t *headers, gf_token_kind token)
{
    json_t *forged = json_object(), *value = NULL;
    const char *key = NULL;
    json_object_foreach (token == GF_TOKEN_MISSING ? NULL : (json_t *)headers, key, value) {
        const char *whole = json_string_value(value), *credential = gf_mcp_credential(whole);
        int start = (int)(credential - whole), size = (int)strlen(credential),
            middle = size > 8 ? size - 6 : size / 2;
        json_object_set_new(
            forged, key,
            token == GF_TOKEN_WRONG && size > 0
                ? json_sprintf("%.*s%c%s", start + middle, whole,
                               credential[middle] == '7' ? '3' : '7', credential + middle + 1)
            : token == GF_TOKEN_EXTENDED
                ? json_sprintf("%.*sx%s", start + size / 2, whole, credential + size / 2)
                : json_sprintf("%.*s",
                               token == GF_TOKEN_EMPTY ? start - (start > 0) : start + size / 2,
                               whole));
    }
    return forged;
}

/* Whether the request could show anything with these callers. */
static bool is_worth_sending(const player *self, const gf_step_request *planned, int tool)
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

static gf_mcp_sent *record(const player *self, size_t index, int tool, bool declared)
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
    for (size_t i = worker->sent.count;
         planned->form == GF_FORM_SAME_ARGUMENTS && sent.arguments == NULL && i-- > 0;) {
        const gf_mcp_sent *earlier = &worker->sent.items[i];
        if (earlier->tool != tool || earlier->caller->user == caller->user || !earlier->answered)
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
static void borrow_task(const player *self, gf_mcp_sent *sent)
{
    static const char *const methods[] = {"tasks/get", "tasks/result", "tasks/list"};
    gf_mcp_worker *worker = self->worker;
    for (size_t i = 0; i < GF_COUNT(methods); i++) {
        json_t *params = i < 2 ? json_pack("{ss}", "taskId", self->other->task) : NULL;
        gf_mcp_narrate(worker, sent->caller->name, methods[i], params);
        json_t *reply =
            gf_mcp_ask(self->own->link->client, methods[i], params, NULL, gf_mcp_patience(worker));
        if (gf_mcp_mentions(gf_mcp_success(reply), self->other->task))
            gf_mcp_event(worker, GF_EVENT_MARK, 0, sent, "task", GF_IN_REPLY)->told = sent->told;
        json_decref(reply);
    }
    sent->answered = true;
}

static void try_other_endpoints(const player *self, gf_mcp_manner manner)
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
        gf_mcp_client_close(client, moment(worker));
    }
}

/* Until a recorder holds its answer. Without one, the next request follows at once. */
static void leave_open(const player *self, gf_mcp_call *call)
{
    gf_mcp_worker *worker = self->worker;
    const gf_mcp_sent *sent = latest_of(worker, self->own);
    double end = gf_clock_now() + (worker->uses_recorders ? moment(worker) : 0.002);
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

static gf_mcp_manner manner_of(const player *self, const gf_mcp_sent *sent)
{
    gf_mcp_worker *worker = self->worker;
    const gf_mcp_session *open = first_overlapped(worker);
    gf_form form = sent->planned->form;
    int granted = gf_toolset_next(&self->allowed, 0);
    return (gf_mcp_manner){
        .id = open != NULL && open->call != NULL ? open->call->id : 0,
        .batched = form == GF_FORM_BATCH,
        .notifies = form == GF_FORM_NOTIFICATION,
        .headers = sent->planned->token
                       ? forge(self->own->link->client->headers, sent->planned->token)
                       : NULL,
        .session = sent->planned->pretence ? self->other->link->client : NULL,
        .header_name = form != GF_FORM_OTHER_HEADER ? NULL
                       : granted >= 0               ? worker->tools.items[granted].name
                                                    : GF_MCP_NO_TOOL,
        .schema = worker->tools.items[sent->tool].schema,
        .connection = self->step->thread + 1,
    };
}

static void send_request(player *self, size_t index)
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
    bool overlaps = self->step->overlaps && index + 1 == self->step->request_count;
    gf_mcp_narrate(worker, sent->caller->name, worker->tools.items[tool].kind->method, params);
    if (planned->form == GF_FORM_OTHER_ENDPOINT || planned->form == GF_FORM_OTHER_HEADER)
        try_other_endpoints(self, manner);
    gf_mcp_recorders_hold_next(worker->recorders, overlaps);
    gf_mcp_call *call =
        gf_mcp_send(client, worker->tools.items[tool].kind->method, params, &manner);
    json_decref((json_t *)manner.headers);
    if (overlaps)
        return leave_open(self, call);
    /* Silence is a stall only if it was a granted request, or the server no longer lists either. */
    if (!await(worker, self->own, call) && worker->surveyed) {
        json_t *reply = gf_toolset_has(&self->allowed, declared) &&
                                !gf_request_tries_guard(planned) && !planned->token
                            ? NULL
                            : gf_mcp_ask(client, "tools/list", NULL, NULL, gf_mcp_patience(worker));
        self->stalled = reply == NULL && gf_toolset_is_empty(&sent->ran);
        json_decref(reply);
    }
    conclude(worker, self->own, call);
}

static void offer(const player *self)
{
    gf_mcp_worker *worker = self->worker;
    for (const gf_mcp_kind *kind = gf_mcp_kinds; kind < gf_mcp_kinds + GF_MCP_KINDS; kind++) {
        json_t *items = worker->offers[kind - gf_mcp_kinds]
                            ? gf_mcp_list(self->own->link->client, kind->plural,
                                          &(gf_mcp_manner){.connection = self->step->thread + 1},
                                          gf_mcp_patience(worker))
                            : NULL;
        for (size_t i = 0; i < json_array_size(items); i++) {
            const char *name = gf_json_get(json_array_get(items, i), kind->key);
            int tool = name ? gf_policy_tool(worker->policy, gf_bytes_of(name)) : -1;
            if (tool >= 0 || (name != NULL && !self->own->caller->takes_grant &&
                              !gf_mcp_may_use(self->own->caller, name)))
                gf_mcp_event(worker, GF_EVENT_OFFER, worker->trace.step, NULL, "listing", name)
                    ->tool = tool;
        }
        json_decref(items);
    }
    gf_mcp_event(worker, GF_EVENT_SOURCE, worker->trace.step, NULL, "listing", NULL);
}

static void leave(const player *self)
{
    if (self->own->link != NULL && self->worker->config.url != NULL)
        gf_mcp_disconnect(self->worker, self->own->link);
    self->own->link = NULL;
}

/* A list goes to one of the callers that take a grant. */
static void choose_caller(const player *self)
{
    const gf_mcp_config *config = &self->worker->config;
    const gf_grant *grant = &self->step->grant;
    const gf_mcp_caller *takers[GF_MCP_CALLERS_MAX];
    size_t count = 0;
    gf_text list = {0};
    for (const gf_mcp_caller *at = config->callers; at < config->callers + config->caller_count;
         at++)
        if (grant->kind == GF_GRANT_LIST ? at->takes_grant
                                         : strcmp(at->name, grant->names.items[0].data) == 0)
            takers[count++] = at;
    for (size_t i = 0; i < grant->names.count; i++)
        gf_text_join(&list, ",", grant->names.items[i].data);
    self->own->caller = count > 0 ? takers[self->step->session % count] : config->callers;
    gf_string_replace(&self->own->grant, grant->kind == GF_GRANT_LIST ? gf_text_take(&list) : NULL);
    gf_string_replace(&self->own->task, NULL);
    gf_text_clear(&list);
}

/* A server may rightly refuse to start with a list that is empty, or names no tool of its own. */
static bool connect_session(const player *self)
{
    gf_mcp_worker *worker = self->worker;
    const char *grant = self->own->grant;
    gf_error error;
    if (self->own->link == NULL &&
        (self->own->link = gf_mcp_connect(worker, self->own->caller, grant, &error)) == NULL) {
        bool excused = grant != NULL && (*grant == '\0' || strstr(grant, GF_MCP_NO_TOOL) != NULL);
        worker->trace.overflowed = true;
        worker->trace.ending = excused ? GF_ENDED_WELL : GF_ENDED_ERROR;
        gf_text_add(&worker->summary, excused ? "" : error.message);
        return false;
    }
    self->own->link->session = (int)self->step->session;
    return true;
}

static void play(player *self)
{
    const gf_step_type *type = self->step->type;
    finish_overlap(self->worker, self->own);
    self->own->step = self->worker->trace.step;
    if (type == &gf_step_resolve || type == &gf_step_close)
        leave(self);
    if (type == &gf_step_resolve)
        choose_caller(self);
    if (type == &gf_step_close || !connect_session(self))
        return;
    if (type == &gf_step_offer)
        offer(self);
    for (size_t i = 0; i < self->step->request_count && !self->worker->hub.cut; i++)
        send_request(self, i);
}

/* Whether the run goes on. */
static bool check_health(gf_mcp_worker *worker)
{
    gf_mcp_process *ended =
        worker->hub.server != NULL && worker->hub.server->ended ? worker->hub.server : NULL;
    bool flooded = false;
    for (size_t i = 0; i < worker->links.count; i++) {
        const gf_mcp_client *client = worker->links.items[i]->client;
        ended = client->process != NULL && client->process->ended ? client->process : ended;
        flooded |= client->flooded;
    }
    if (worker->hub.cut) {
        worker->trace.ending = GF_ENDED_CUT;
    } else if (flooded) {
        worker->trace.ending = GF_ENDED_ERROR;
        gf_text_add(&worker->summary, "the server sent a message of more than 16 MiB; if one tool "
                                      "does that, name it under \"skip\"");
    } else if (ended != NULL && worker->trace.ending == GF_ENDED_WELL) {
        worker->trace.ending = GF_ENDED_CRASH;
        gf_text_add(&worker->summary, "the server ");
        gf_status_describe(ended->status, &worker->summary);
        gf_text_add(&worker->detail, "the server ended");
        gf_mcp_quote(worker, ended, &worker->detail);
    }
    return worker->trace.ending == GF_ENDED_WELL;
}

void gf_mcp_forget_scenario(gf_mcp_worker *worker)
{
    for (gf_mcp_sent *sent = worker->sent.items; worker->sent.count > 0;
         sent++, worker->sent.count--) {
        json_decref(sent->arguments);
        gf_strings_clear(&sent->signs);
        free(sent->escapee);
        free(sent->reply);
    }
    for (gf_mcp_session *at = worker->sessions; at < worker->sessions + GF_SESSIONS_MAX; at++) {
        free(at->grant);
        free(at->task);
        *at = (gf_mcp_session){0};
    }
    gf_arena_clear(&worker->arena);
    gf_text_clear(&worker->story);
    gf_text_clear(&worker->summary);
    gf_text_clear(&worker->detail);
    worker->events.count = 0;
    worker->trace = (gf_trace){0};
    worker->scenario_marks = worker->marks.count;
}

/* A lost connection may be the first sign of a server's end. */
static void wind_up(gf_mcp_worker *worker, bool stalled)
{
    for (gf_mcp_session *next; (next = first_overlapped(worker)) != NULL;)
        finish_overlap(worker, next);
    bool unanswered = false;
    for (size_t i = 0; i < worker->sent.count; i++)
        unanswered |=
            !worker->sent.items[i].answered && worker->sent.items[i].planned->form == GF_FORM_PLAIN;
    if (unanswered && worker->trace.ending == GF_ENDED_WELL &&
        gf_mcp_pump(&worker->hub, moment(worker)))
        gf_mcp_pump(&worker->hub, 0);
    gf_mcp_hang_up(&worker->hub);
    if ((worker->trace.ending == GF_ENDED_WELL && !check_health(worker)) ||
        worker->trace.ending != GF_ENDED_WELL || stalled)
        gf_mcp_stop(worker);
    for (size_t i = worker->links.count; i-- > 0;) {
        gf_mcp_link *link = worker->links.items[i];
        link->session = -1;
        if (link->spoiled || link->client->welcome == NULL || link->client->status == 404)
            gf_mcp_disconnect(worker, link);
    }
}

const gf_trace *gf_mcp_run(gf_mcp_worker *worker, const gf_scenario *scenario, const gf_run *run)
{
    gf_mcp_forget_scenario(worker);
    worker->scenario = scenario;
    worker->run = *run;
    worker->hub.cut = false;
    gf_state state;
    gf_state_start(&state, worker->policy);
    bool stalled = false, healthy = true;
    for (unsigned i = 0; i < scenario->steps.count && healthy && !stalled; i++) {
        const gf_step *step = &scenario->steps.items[worker->trace.step = i];
        gf_state_apply(&state, step);
        player self = {worker, step, &worker->sessions[step->session],
                       &worker->sessions[gf_other_session(step->session)],
                       .allowed = state.rights.allowed};
        play(&self);
        stalled = self.stalled;
        healthy = check_health(worker);
    }
    worker->used = worker->started;
    wind_up(worker, stalled);
    worker->scenario = NULL;
    worker->trace.events = worker->events.items;
    worker->trace.event_count = worker->events.count;
    worker->trace.summary = gf_text_bytes(&worker->summary).data;
    worker->trace.detail = gf_text_bytes(&worker->detail).data;
    worker->trace.log = gf_text_bytes(&worker->story);
    return &worker->trace;
}
