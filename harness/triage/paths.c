#include "harness/triage/paths.h"

#include <stdlib.h>
#include <string.h>

#include "harness/triage/neighbours.h"

const char *gf_path_value(const gf_trace *trace, const gf_access *access)
{
    return access->value < GF_ACCESS_TEXT ? trace->access_text + access->value : "";
}

static const gf_trace *run(gf_checker *observer, const gf_scenario *scenario, bool fresh,
                           gf_verdict *verdict)
{
    const gf_trace *trace =
        gf_checker_run(observer, scenario, (gf_run){fresh, .tracing = GF_TRACE_VALUES});
    gf_judge(observer->facts->policy, scenario, trace, &(gf_judgement){.verdict = verdict});
    return trace;
}

static void note_passing(gf_paths *paths, const gf_trace *trace, bool contrast)
{
    uint16_t *counts = gf_alloc(GF_SITES_MAX + 1, sizeof *counts);
    for (const gf_access *at = trace->accesses; at < trace->accesses + trace->access_count; at++) {
        gf_site_use *use = &paths->sites[at->site];
        if (at->kind == GF_ACCESS_PASS && ++counts[at->site] > use->passing)
            use->passing = counts[at->site];
        use->in_contrast |= contrast && at->kind == GF_ACCESS_PASS;
        use->raised |= at->kind == GF_ACCESS_RAISE;
        use->returned_tool |= contrast && at->kind == GF_ACCESS_RETURN &&
                              strstr(gf_path_value(trace, at), paths->tool);
    }
    free(counts);
}

/* Single steps share a process, since preparing one for tracing is slow. Returns whether the next
 * run needs a new one. */
static bool run_neighbours(gf_paths *paths, const gf_case *subject, gf_checker *observer)
{
    size_t contrasts = 0;
    gf_scenarios neighbours = gf_case_neighbours(subject, &contrasts);
    bool apart =
        gf_scenario_reads_settings(&subject->scenario) || subject->scenario.steps.count > 1;
    bool fresh = true, contrasted = false;
    for (size_t i = 0; i < neighbours.count; i++) {
        gf_verdict verdict = {0};
        if (i >= contrasts || !contrasted) {
            const gf_trace *trace = run(observer, &neighbours.items[i], fresh, &verdict);
            bool passed = verdict.count == 0 && trace->ending == GF_ENDED_WELL;
            if (passed)
                note_passing(paths, trace, i < contrasts);
            contrasted |= passed;
            fresh = apart || !passed;
        }
        gf_verdict_clear(&verdict);
        gf_scenario_clear(&neighbours.items[i]);
    }
    free(neighbours.items);
    return fresh;
}

/* A limit that is off shows where it is enforced only once it does refuse. */
static gf_scenario past_the_limit(const gf_case *subject)
{
    gf_scenario scenario = gf_scenario_copy(&subject->scenario);
    gf_step *step = &scenario.steps.items[subject->violation.step];
    gf_step_request *requests =
        gf_arena_alloc(&scenario.arena, 2 * step->request_count, sizeof *requests);
    for (size_t i = 0; i < 2 * step->request_count; i++)
        requests[i] = step->requests[i % step->request_count];
    step->requests = requests;
    step->request_count *= 2;
    gf_scenario_fit(&scenario, gf_case_policy(subject));
    return scenario;
}

gf_paths gf_paths_trace(const gf_case *subject, gf_checker *observer)
{
    const gf_violation *goal = &subject->violation, *broken = NULL;
    gf_paths paths = {
        observer->worker, .sites = gf_alloc(GF_SITES_MAX + 1, sizeof *paths.sites),
        .tool = gf_format("'%s'", goal->symptom == &gf_symptom_offered ? goal->found : goal->name)};
    bool fresh = run_neighbours(&paths, subject, observer);
    gf_verdict verdict = {0};
    bool limit = goal->symptom->rule == &gf_rule_budget_exceeded;
    gf_scenario failing = limit ? past_the_limit(subject) : gf_scenario_copy(&subject->scenario);
    for (unsigned i = 0; broken == NULL && i <= !fresh + subject->tries; i++) {
        gf_verdict_clear(&verdict);
        paths.trace = run(observer, &failing, fresh || i > 0, &verdict);
        broken = gf_verdict_match(&verdict, goal);
    }
    const gf_trace *trace = paths.trace;
    paths.shown =
        broken != NULL && !limit && broken->position > 0 && broken->position <= trace->access_count;
    paths.end = trace->accesses + (paths.shown ? broken->position : trace->access_count);
    for (const gf_access *at = trace->accesses; at < paths.end; at++)
        paths.sites[at->site].failing += at->kind == GF_ACCESS_PASS;
    gf_verdict_clear(&verdict);
    gf_scenario_clear(&failing);
    return paths;
}

void gf_paths_clear(gf_paths *paths)
{
    free(paths->sites);
    free(paths->tool);
}
