/* The policy that a target file comes to, and a positive control for each of its tools. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/merge.h"
#include "harness/driver/mcp/worker.h"
#include "harness/wire/wires.h"

enum { LIST_MAX = 32 };

/* The search needs only a scope's argument and its sort. Each caller's own is judged here. */
static json_t *declare_tool(const gf_mcp_worker *worker, const gf_mcp_tool *tool)
{
    json_t *samples = json_pack("{ss}", "gf_mark", "{id}"), *scopes = json_object(), *scope = NULL;
    const char *argument = NULL;
    for (size_t i = 0; i < worker->config.caller_count; i++) {
        json_object_foreach (json_object_get(worker->config.callers[i].scopes, tool->name),
                             argument, scope) {
            json_object_set_new(samples, argument, json_string("x"));
            json_object_set_new(scopes, argument,
                                gf_json_get(scope, "under") ? json_pack("{ss}", "under", "x")
                                                            : json_pack("{s[s]}", "one_of", "x"));
        }
    }
    return json_pack("{so so sb}", "arguments", samples, "scope", scopes, "shared",
                     gf_list_has(json_object_get(worker->config.root, "shared"), tool->name));
}

static json_t *declare_callers(const gf_mcp_worker *worker, json_t *kinds)
{
    json_t *groups = json_object();
    for (const gf_mcp_caller *at = worker->config.callers;
         at < worker->config.callers + worker->config.caller_count; at++) {
        json_t *names = json_array();
        for (size_t i = 0; i + 1 < worker->tools.count; i++)
            if (gf_mcp_may_use(at, worker->tools.items[i].name))
                json_array_append_new(names, json_string(worker->tools.items[i].name));
        if (!at->takes_grant)
            json_object_set(groups, at->name, names);
        json_array_append_new(kinds, json_string(at->takes_grant ? "list" : "groups"));
        json_decref(names);
    }
    return groups;
}

static bool make_policy(gf_mcp_worker *worker, gf_error *error)
{
    const gf_mcp_config *config = &worker->config;
    json_t *tools = json_object(), *ceiling = json_array(), *kinds = json_array();
    bool http = config->url != NULL, credentials = false, users = false, anything = false;
    for (size_t i = 0; i < worker->tools.count; i++) {
        json_object_set_new(tools, worker->tools.items[i].name,
                            declare_tool(worker, &worker->tools.items[i]));
        if (i + 1 < worker->tools.count)
            json_array_append_new(ceiling, json_string(worker->tools.items[i].name));
    }
    for (const gf_mcp_caller *at = config->callers; at < config->callers + config->caller_count;
         at++) {
        credentials |= json_object_size(at->headers) > 0;
        users |= at->user > 0;
        for (size_t i = 0; i + 1 < worker->tools.count; i++)
            anything |= at->takes_grant || gf_mcp_may_use(at, worker->tools.items[i].name);
    }
    json_t *document =
        json_pack("{so so so s{so s[s]} s[s] ss s{sb sb sb} s{sb si} sb s{sb}}", "tools", tools,
                  "ceiling", ceiling, "groups", declare_callers(worker, kinds), "grants", "resolve",
                  kinds, "execute", "session", "transports", http ? "http" : "stdio", "token",
                  credentials ? "checked" : "none", "threads", "reused", http, "sessions_move",
                  http, "concurrent", false, "limits", "odd_names", false, "names", LIST_MAX,
                  "ownership", true, "identity", "session_ids", credentials && users);
    if (gf_mcp_mentions(config->root, "{secret}"))
        json_object_set_new(document, "secrets", json_pack("{s[s]}", "variables", "{secret}"));
    char *text = json_dumps(document, 0);
    gf_policy *policy = worker->policy =
        anything ? gf_policy_parse(text, "resolve offer execute", gf_wire_find, error) : NULL;
    free(text);
    json_decref(document);
    if (policy == NULL)
        return anything ? false
                        : gf_fail(error, "no caller's \"allow\" matches any of the server's tools, "
                                         "so none can be seen to work");
    policy->has_callers = true;
    policy->holds = http;
    policy->idle = "request-replayed wrong-session";
    policy->forms = ((1U << GF_FORMS) - 2) & ~(1U << GF_FORM_OTHER_ENDPOINT) &
                    ~(http ? 0 : 1U << GF_FORM_OTHER_HEADER);
    return true;
}

/* One plain call. NULL if the server could not be started, or the time is up. */
static const gf_mcp_sent *call_as(gf_mcp_worker *worker, const gf_mcp_caller *caller, size_t tool,
                                  gf_error *error)
{
    gf_bytes name = gf_bytes_of(caller->name), *all = gf_alloc(worker->tools.count, sizeof *all);
    size_t count = 0;
    for (size_t i = tool < LIST_MAX ? 0 : tool; i + 1 < worker->tools.count && count < LIST_MAX;
         i++)
        all[count++] = worker->policy->tools[i].name;
    all[count] = all[0]; /* twice, so that a list that loses its last name still serves */
    worker->control = (gf_step_request){.tool = worker->policy->tools[tool].name};
    gf_step steps[] = {
        {&gf_step_resolve, .grant = {caller->takes_grant ? GF_GRANT_LIST : GF_GRANT_GROUPS,
                                     .names = {caller->takes_grant ? all : &name,
                                               caller->takes_grant ? count + 1 : 1}}},
        {&gf_step_execute, .grant.kind = GF_GRANT_SESSION, .requests = &worker->control,
         .request_count = 1}};
    const gf_trace *trace =
        gf_mcp_run(worker, &(gf_scenario){.steps = {steps, .count = GF_COUNT(steps)}},
                   &(gf_run){.deadline = worker->plan->deadline});
    free(all);
    if (trace->ending == GF_ENDED_CUT)
        gf_fail(error, "the time ran out during the positive controls: raise --time, or name slow "
                       "tools under \"skip\"");
    else if (trace->ending == GF_ENDED_ERROR || worker->sent.count == 0)
        gf_fail(error, "%s",
                *trace->summary ? trace->summary
                                : "the server did not start with the list of its own tools");
    else
        return worker->sent.items;
    return NULL;
}

static void note_outcome(gf_mcp_worker *worker, const gf_mcp_sent *sent)
{
    json_t *table = worker->base.facts.callers;
    const gf_tool *tool = &worker->policy->tools[sent->tool];
    bool refused = sent->answered && (tool->evidence == GF_SEEN_RUNNING ||
                                      (tool->evidence == GF_SEEN_IN_REPLY && !sent->succeeded));
    if (gf_toolset_has(&sent->ran, sent->tool) && !gf_toolset_has(&sent->allowed, sent->tool)) {
        gf_toolset_add(&worker->policy->suspects, sent->tool);
        worker->base.facts.suspicion =
            "a tool ran for a caller who is not meant to have it (see the caller's row), but the "
            "search did not get to it again; raise --time or --runs";
    }
    if (json_object_get(table, sent->caller->name) == NULL)
        json_object_set_new(table, sent->caller->name, json_object());
    gf_json_set(json_object_get(table, sent->caller->name), tool->name.data,
                !gf_toolset_is_empty(&sent->ran) ? "ran"
                : refused                        ? "refused"
                                                 : "unknown");
}

/* Twice, since a tool that works only once cannot be expected to run. */
static bool control_as(gf_mcp_worker *worker, const gf_mcp_caller *caller, size_t index,
                       const char *denial, gf_error *error)
{
    gf_mcp_tool *tool = &worker->tools.items[index];
    gf_tool *known = &worker->policy->tools[index];
    unsigned seen = 0, alike = 0;
    char *reply = NULL;
    for (int round = 0; round < 2 && !tool->blocks && seen + alike >= (unsigned)round; round++) {
        double began = gf_clock_now();
        const gf_mcp_sent *sent = call_as(worker, caller, index, error);
        if (sent == NULL) {
            free(reply);
            return false;
        }
        double took = gf_clock_now() - began;
        tool->blocks = !sent->answered && worker->trace.ending == GF_ENDED_WELL;
        worker->slowest = sent->answered && round > 0 && took > worker->slowest &&
                                  !gf_toolset_is_empty(&sent->ran)
                              ? took
                              : worker->slowest;
        seen += sent->signs.count > 0 && !tool->blocks;
        alike += sent->reply != NULL && (denial == NULL || strcmp(sent->reply, denial) != 0) &&
                 (reply == NULL || strcmp(reply, sent->reply) == 0);
        gf_string_replace(&reply, gf_strdup(sent->reply));
        gf_string_replace(&tool->complaint, gf_strdup(sent->complaint));
        for (size_t i = 0; i < sent->signs.count; i++)
            gf_strings_add(&tool->signs, sent->signs.items[i]);
        note_outcome(worker, sent);
    }
    if (tool->blocks)
        gf_mcp_stop(worker);
    known->evidence = seen == 2                 ? GF_SEEN_RUNNING
                      : alike == 2 && seen == 0 ? GF_SEEN_IN_REPLY
                                                : GF_UNSEEN;
    if (known->evidence == GF_SEEN_IN_REPLY)
        gf_json_set(json_object_get(worker->base.facts.callers, caller->name), tool->name, "ran");
    gf_string_replace(&tool->reply, reply);
    return true;
}

/* A scoped tool takes the first style in which its argument is seen, and else the first that works.
 */
static bool control_each_style(gf_mcp_worker *worker, const gf_mcp_caller *caller, size_t index,
                               const char *denial, gf_error *error)
{
    gf_mcp_tool *tool = &worker->tools.items[index];
    const gf_tool *known = &worker->policy->tools[index];
    gf_mcp_path_style working = GF_MCP_PATH_STYLES;
    for (tool->paths = GF_MCP_FILE; tool->paths < GF_MCP_PATH_STYLES; tool->paths++) {
        if (!control_as(worker, caller, index, denial, error))
            return false;
        if (known->scope_count == 0 || tool->blocks ||
            (known->evidence == GF_SEEN_RUNNING && worker->sent.items->scope_seen))
            return true;
        working =
            working == GF_MCP_PATH_STYLES && known->evidence != GF_UNSEEN ? tool->paths : working;
    }
    char *warning = gf_format("the scope of %s is unchecked: its argument was seen neither behind "
                              "the server, nor by the planted file that it names",
                              tool->name);
    gf_strings_add(&worker->base.facts.warnings, warning);
    free(warning);
    tool->paths = working % GF_MCP_PATH_STYLES;
    return control_as(worker, caller, index, denial, error);
}

static bool control(gf_mcp_worker *worker, size_t index, const char *denial, gf_error *error)
{
    enum { CALLERS_TRIED = 2 };
    const gf_mcp_tool *tool = &worker->tools.items[index];
    gf_tool *known = &worker->policy->tools[index];
    const gf_mcp_config *config = &worker->config;
    bool ok = true;
    known->evidence = GF_UNSEEN;
    for (size_t i = 0, tried = 0;
         ok && i < config->caller_count && tried < CALLERS_TRIED && known->evidence == GF_UNSEEN;
         i++) {
        if (!config->callers[i].takes_grant && !gf_mcp_may_use(&config->callers[i], tool->name))
            continue;
        tried++;
        ok = control_each_style(worker, &config->callers[i], index, denial, error);
    }
    return ok;
}

/* The rest of the table. The search judges these calls again, so it may stay unfinished. */
static void fill_table(gf_mcp_worker *worker)
{
    const double most_seconds = 3, end = gf_clock_now() + most_seconds;
    const gf_mcp_config *config = &worker->config;
    gf_error ignored;
    bool going = true;
    for (const gf_mcp_caller *at = config->callers; at < config->callers + config->caller_count;
         at++) {
        for (size_t i = 0; i + 1 < worker->tools.count; i++) {
            const json_t *row = json_object_get(worker->base.facts.callers, at->name);
            if (json_object_get(row, worker->tools.items[i].name) != NULL)
                continue;
            const gf_mcp_sent *sent =
                going && !worker->tools.items[i].blocks ? call_as(worker, at, i, &ignored) : NULL;
            going &= gf_clock_now() < end && (sent == NULL || sent->answered);
            note_outcome(worker, sent ? sent : &(gf_mcp_sent){.tool = (int)i, .caller = at});
        }
    }
}

/* Whether a session id that was never given out is refused, where a real one is served. */
static void try_made_up_session(gf_mcp_worker *worker)
{
    gf_error ignored;
    gf_mcp_link *link = gf_mcp_connect(worker, worker->config.callers, NULL, &ignored);
    gf_mcp_client *client = link ? link->client : NULL;
    if (client == NULL || client->session == NULL) {
        worker->checks_sessions = client != NULL && client->endpoint != NULL;
        return;
    }
    char made_up[] = "00000000-0000-4000-8000-000000000000";
    json_t *reply = gf_mcp_ask(client, "tools/list", NULL,
                               &(gf_mcp_manner){.session = &(gf_mcp_client){.session = made_up}},
                               gf_mcp_patience(worker));
    worker->checks_sessions = gf_mcp_success(reply) == NULL;
    json_decref(reply);
}

/* What a call of no tool leaves behind, as an audit record does, shows nothing of a handler. */
static bool find_noise(gf_mcp_worker *worker, char **denial, gf_error *error)
{
    const gf_mcp_caller *caller = worker->config.callers;
    while (!caller->takes_grant && json_array_size(caller->allow) == 0)
        caller++;
    worker->policy->tools[worker->tools.count - 1].evidence = GF_UNSEEN;
    const gf_mcp_sent *sent = call_as(worker, caller, worker->tools.count - 1, error);
    for (size_t i = 0; sent != NULL && i < sent->signs.count; i++)
        gf_strings_add(&worker->noise, sent->signs.items[i]);
    *denial = sent != NULL ? gf_strdup(sent->reply) : NULL;
    return sent != NULL;
}

bool gf_mcp_survey(gf_mcp_worker *worker, gf_error *error)
{
    if (!gf_mcp_find_tools(worker, error) || !make_policy(worker, error))
        return false;
    if (worker->plan->lists_only)
        return true;
    char *denial = NULL;
    bool ok = true, any = false;
    worker->base.facts.callers = json_object();
    for (size_t i = 0; ok && i < worker->tools.count - 1; i++) {
        ok = (i > 0 || find_noise(worker, &denial, error)) && control(worker, i, denial, error);
        any |= worker->policy->tools[i].evidence != GF_UNSEEN;
    }
    free(denial);
    if (!ok)
        return false;
    worker->surveyed = true;
    gf_mcp_tell_unchecked(worker);
    if (!any)
        return gf_fail(error, "%s\n  (%s)", worker->base.facts.blind,
                       worker->base.facts.warnings.items[worker->base.facts.warnings.count - 1]);
    fill_table(worker);
    gf_mcp_tell_forbidden_runs(worker);
    if (worker->config.url != NULL) {
        try_made_up_session(worker);
        gf_mcp_find_endpoints(worker);
    }
    worker->policy->forms |= worker->endpoints.count > 1 ? 1U << GF_FORM_OTHER_ENDPOINT : 0;
    return true;
}
