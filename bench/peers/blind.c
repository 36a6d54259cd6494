/* The search without feedback from the target: every run seems to have reached no code, and to
 * have compared nothing. The engines keep their seeds, the target's constants and the model's
 * states. The linker sends their runs through here. */
#include "harness/search/search.h"

__typeof__(gf_search_run) __real_gf_search_run, __wrap_gf_search_run;

const gf_trace *__wrap_gf_search_run(gf_search *search, const gf_scenario *scenario, gf_run run)
{
    static gf_trace hidden;
    static uint8_t *zeros;
    if (zeros == NULL)
        zeros = gf_alloc(search->facts->counter_count + 1, 1);
    run.compares = false;
    hidden = *__real_gf_search_run(search, scenario, run);
    hidden.counters = zeros;
    hidden.comparison_count = 0;
    return &hidden;
}
