#include "tsan/explore.h"

#include <stdlib.h>

#include "tsan/explorer.h"

static gf_probed probe(void *context, const gf_scenario *schedule, gf_conflicts *conflicts)
{
    gf_search *search = context;
    if (gf_search_is_over(search))
        return GF_PROBED_OVER;
    gf_run run = {.fresh = gf_schedule_is_about_lives(schedule),
                  .tracing = conflicts ? GF_TRACE_ACCESSES : GF_TRACE_NOTHING};
    const gf_trace *trace = gf_search_run(search, schedule, run);
    if (trace->ending == GF_ENDED_CUT)
        return GF_PROBED_OVER;
    search->tally->schedules++;
    if (conflicts != NULL)
        gf_conflicts_find(conflicts, schedule, trace);
    return gf_search_judge(search, schedule, trace) ? GF_PROBED_BROKEN : GF_PROBED_CLEAN;
}

void gf_explore(gf_search *search, gf_scenario_source *next, void *source)
{
    gf_random random = {~search->seed};
    gf_explorer *explorer = gf_alloc(1, sizeof *explorer);
    *explorer = (gf_explorer){search->worker, &random, probe, .context = search};
    while (!explorer->over) {
        gf_scenario scenario = {0};
        next(source, &scenario);
        gf_explorer_visit(explorer, &scenario);
        gf_explorer_describe(explorer, search->tally->note, sizeof search->tally->note);
        gf_scenario_clear(&scenario);
    }
    free(explorer);
}
