/* Playing a scenario's steps as callers. */
#include <stdlib.h>
#include <string.h>

#include "harness/driver/forked/output.h"
#include "harness/driver/mcp/worker.h"
#include "harness/model/state.h"

static void offer(const gf_mcp_player *self)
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
        if (items != NULL && (json_array_size(items) > 0 || gf_toolset_is_empty(&self->allowed)))
            gf_mcp_event(worker, GF_EVENT_SOURCE, worker->trace.step, NULL, "listing", NULL);
        json_decref(items);
    }
}

static void leave(const gf_mcp_player *self)
{
    if (self->own->link != NULL && self->worker->config.url != NULL)
        gf_mcp_disconnect(self->worker, self->own->link);
    self->own->link = NULL;
}

/* A list goes to one of the callers that take a grant. */
static void choose_caller(const gf_mcp_player *self)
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
static bool connect_session(const gf_mcp_player *self)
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

static void play(gf_mcp_player *self)
{
    const gf_step_type *type = self->step->type;
    gf_mcp_finish_overlap(self->worker, self->own);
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
        gf_mcp_send_request(self, i);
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
        free(sent->complaint);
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
    for (gf_mcp_session *next; (next = gf_mcp_first_overlapped(worker)) != NULL;)
        gf_mcp_finish_overlap(worker, next);
    bool unanswered = false;
    for (size_t i = 0; i < worker->sent.count; i++)
        unanswered |=
            !worker->sent.items[i].answered && worker->sent.items[i].planned->form == GF_FORM_PLAIN;
    if (unanswered && worker->trace.ending == GF_ENDED_WELL &&
        gf_mcp_pump(&worker->hub, gf_mcp_moment(worker)))
        gf_mcp_pump(&worker->hub, 0);
    gf_mcp_hang_up(&worker->hub);
    if ((worker->trace.ending == GF_ENDED_WELL && !check_health(worker)) ||
        worker->trace.ending != GF_ENDED_WELL || stalled)
        gf_mcp_stop(worker);
    for (size_t i = worker->links.count; i-- > 0;) {
        gf_mcp_link *link = worker->links.items[i];
        link->session = -1;
        if (link->spoiled || link->client->welcome == NULL ||
            link->client->status == GF_MCP_NOT_FOUND)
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
        gf_mcp_player self = {worker, step, &worker->sessions[step->session],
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
