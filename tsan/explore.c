#include "tsan/explore.h"

#include <stdlib.h>

#include "tsan/hunt.h"
#include "tsan/source.h"

static gf_probed probe(void *context, const gf_scenario *schedule, gf_chart *chart)
{
    gf_search *search = context;
    if (gf_search_is_over(search))
        return GF_PROBED_OVER;
    gf_run run = {.survey = chart ? GF_SURVEY_TOUCHES : GF_SURVEY_NONE};
    const gf_trace *trace = gf_search_run(search, schedule, run);
    if (trace->ending == GF_ENDED_CUT)
        return GF_PROBED_OVER;
    search->tally->schedules++;
    if (chart != NULL)
        gf_chart_draw(chart, schedule, trace);
    return gf_search_judge(search, schedule, trace) ? GF_PROBED_BROKEN : GF_PROBED_CLEAN;
}

void gf_explore(gf_search *search)
{
    gf_random random = {search->seed};
    gf_source source = {{search->facts->policy, &random, .constants = &search->facts->constants},
                        .queued = {0}};
    gf_hunt *hunt = gf_alloc(1, sizeof *hunt);
    *hunt = (gf_hunt){search->worker, &random, probe, .context = search};
    gf_source_list(&source, search->queue);
    while (!hunt->over) {
        gf_scenario scenario = {0};
        gf_source_next(&source, &scenario);
        gf_hunt_scenario(hunt, &scenario);
        gf_hunt_describe(hunt, search->tally->note, sizeof search->tally->note);
        gf_scenario_clear(&scenario);
    }
    gf_source_clear(&source);
    free(hunt);
}
