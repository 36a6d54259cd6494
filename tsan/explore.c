#include "tsan/explore.h"

#include "tsan/source.h"

enum { ORDERS = 4 };

void gf_explore(gf_search *search)
{
    gf_random random = {search->seed};
    gf_source source = {{search->facts->policy, &random, &search->facts->constants}, .queued = {0}};
    gf_source_list(&source, search->queue);
    while (!gf_search_is_over(search)) {
        gf_scenario scenario = {0};
        gf_source_next(&source, &scenario);
        for (int i = 0; i < ORDERS && !gf_search_is_over(search); i++) {
            const gf_trace *trace = gf_search_run(search, &scenario, (gf_run){0});
            search->tally->schedules += trace->ending != GF_ENDED_CUT;
            gf_search_judge(search, &scenario, trace);
            gf_scenario_shuffle(&scenario, &source.generator);
        }
        gf_scenario_clear(&scenario);
    }
    gf_source_clear(&source);
}
