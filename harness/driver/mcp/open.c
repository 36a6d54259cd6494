/* The driver of an MCP server, and when it starts a new one. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "harness/driver/mcp/worker.h"
#include "harness/model/judge.h"

/* A server that takes longer to start is not started anew for every step of shrinking. */
static const double slow_start_seconds = 0.2;

static bool accepts(const gf_target_name *target)
{
    return strcmp(target->program, GF_TARGET_MCP) == 0 && target->word != NULL;
}

static void close_worker(gf_worker *base)
{
    gf_mcp_worker *worker = (gf_mcp_worker *)base;
    gf_mcp_release(worker);
    gf_mcp_forget_scenario(worker);
    for (size_t i = 0; i < worker->tools.count; i++) {
        gf_mcp_tool *tool = &worker->tools.items[i];
        json_decref(tool->schema);
        json_decref(tool->arguments);
        gf_strings_clear(&tool->signs);
        free(tool->name);
        free(tool->reply);
        free(tool->complaint);
    }
    for (size_t i = 0; i < worker->endpoints.count; i++)
        free(worker->endpoints.items[i].url);
    if (worker->scratch != NULL)
        gf_folder_remove(worker->scratch);
    json_decref(worker->guarded);
    free(worker->untried);
    gf_strings *lists[] = {&worker->noise,         &worker->planted,      &worker->allow.ports,
                           &base->facts.constants, &base->facts.warnings, &base->facts.unchecked};
    for (size_t i = 0; i < GF_COUNT(lists); i++)
        gf_strings_clear(lists[i]);
    void *blocks[] = {worker->tools.items, worker->endpoints.items, worker->links.items,
                      worker->marks.items, worker->sent.items,      worker->events.items,
                      worker->scratch};
    for (size_t i = 0; i < GF_COUNT(blocks); i++)
        free(blocks[i]);
    json_decref(base->facts.callers);
    json_decref(worker->blanks);
    gf_scenario_clear(&worker->failing);
    gf_policy_free(worker->policy);
    gf_mcp_config_clear(&worker->config);
    free(worker);
}

static bool prepare(gf_mcp_worker *worker, gf_error *error)
{
    const gf_mcp_config *config = &worker->config;
    char *made = gf_contain_network(&worker->plan->allow, error) ? gf_scratch_make(error) : NULL;
    if (made == NULL)
        return false;
    worker->scratch = gf_path_absolute(made);
    free(made);
    worker->allow = (gf_allowance){worker->plan->allow.env, .write = worker->plan->allow.write};
    worker->blanks = json_pack("{so so so}", "{here}", json_string_nocheck(config->here),
                               "{scratch}", json_sprintf("%s/work", worker->scratch), "{log}",
                               json_sprintf("%s/" GF_MCP_LOG, worker->scratch));
    json_object_update(worker->blanks, config->variables);
    worker->uses_recorders =
        gf_mcp_mentions(config->root, "{backend}") || gf_mcp_mentions(config->root, "{upstream}");
    worker->run.deadline = worker->plan->deadline;
    /* A database beside the server may still hold the marks of an earlier run. */
    worker->marks_before = (size_t)(gf_clock_now() * 1000) % (1U << 22) << 12;
    GF_PUSH(&worker->endpoints, (gf_mcp_endpoint){.url = gf_strdup(config->url)});
    return true;
}

static gf_worker *open_worker(const gf_worker_plan *plan, const gf_target_name *target,
                              gf_error *error)
{
    gf_mcp_worker *worker = gf_alloc(1, sizeof *worker);
    worker->plan = plan;
    if (!gf_mcp_config_load(target->word, &worker->config, error) || !prepare(worker, error) ||
        !(gf_mcp_survey(worker, error) || gf_fail_within(error, "%s", target->word))) {
        close_worker(&worker->base);
        return NULL;
    }
    gf_mcp_release(worker);
    worker->base.facts.policy = worker->policy;
    worker->base.facts.root = worker->config.here;
    return &worker->base;
}

static bool fails(const gf_mcp_worker *worker, const gf_scenario *scenario, const gf_trace *trace)
{
    gf_verdict verdict = {0};
    if (trace->ending != GF_ENDED_CUT && trace->ending != GF_ENDED_ERROR)
        gf_judge(worker->policy, scenario, trace, &(gf_judgement){.verdict = &verdict});
    bool failed = verdict.count > 0;
    gf_verdict_clear(&verdict);
    return failed;
}

/* Who takes which steps: what a server's lasting state mostly depends on. */
static uint64_t outline_of(const gf_scenario *scenario)
{
    uint64_t hash = GF_HASH_START;
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        const unsigned facts[] = {gf_step_type_row(step->type), step->session,
                                  step->request_count > 0};
        hash = gf_hash(hash, facts, sizeof facts);
        if (step->grant.kind == GF_GRANT_GROUPS)
            hash = gf_hash(hash, step->grant.names.items->data, step->grant.names.items->size);
    }
    return hash;
}

/* While shrinking, a slow server stays up in the state that the failing scenario left. It is
 * started anew only to see that a failure with a new outline does not rest on that state. */
static const gf_trace *run(gf_worker *base, const gf_scenario *scenario, const gf_run *how)
{
    gf_mcp_worker *worker = (gf_mcp_worker *)base;
    if (!how->fresh) {
        gf_scenario_clear(&worker->failing);
        return gf_mcp_run(worker, scenario, how);
    }
    if (how->tentative && worker->failing.steps.count > 0 &&
        worker->start_seconds > slow_start_seconds) {
        if (!worker->primed) {
            gf_mcp_stop(worker);
            gf_mcp_run(worker, &worker->failing, how);
            worker->primed = true;
        }
        const gf_trace *trace = gf_mcp_run(worker, scenario, how);
        if (outline_of(scenario) == outline_of(&worker->failing) || !fails(worker, scenario, trace))
            return trace;
    }
    if (worker->used)
        gf_mcp_stop(worker);
    const gf_trace *trace = gf_mcp_run(worker, scenario, how);
    if ((worker->primed = fails(worker, scenario, trace))) {
        gf_scenario_clear(&worker->failing);
        worker->failing = gf_scenario_copy(scenario);
    }
    return trace;
}

const gf_driver_type gf_mcp_driver = {
    .name = "mcp", .accepts = accepts, .open = open_worker, .run = run, .close = close_worker};
