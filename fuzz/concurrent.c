#include "fuzz/concurrent.h"

#include <stdlib.h>

#include "base/file.h"
#include "fuzz/generator/invent.h"

enum { OPENING = 12, DRAWS_MAX = 100 };

void gf_concurrent_list(gf_concurrent_source *source, const char *folder)
{
    gf_error ignored; /* the generator alone will do */
    if (!gf_folder_list(folder, &source->queued, &ignored))
        gf_strings_clear(&source->queued);
}

void gf_concurrent_clear(gf_concurrent_source *source)
{
    gf_strings_clear(&source->queued);
}

static bool is_concurrent(const gf_scenario *scenario)
{
    return __builtin_popcount(gf_scenario_sessions(scenario)) > 1 &&
           __builtin_popcount(gf_scenario_threads(scenario)) > 1;
}

static bool take_queued(gf_concurrent_source *source, gf_scenario *scenario)
{
    gf_strings *queued = &source->queued;
    size_t index = gf_random_below(source->generator.random, queued->count);
    char *path = queued->items[index];
    queued->items[index] = queued->items[--queued->count];

    gf_text bytes = {0};
    gf_error ignored;
    bool read = gf_file_read(path, GF_SCENARIO_MAX_BYTES, &bytes, &ignored) &&
                gf_scenario_decode(gf_text_bytes(&bytes), scenario, &ignored);
    for (size_t i = 0; i < scenario->steps.count; i++)
        scenario->steps.items[i].pause = (gf_pause){0};
    gf_scenario_fit(scenario, source->generator.policy);
    gf_text_clear(&bytes);
    free(path);
    return read && is_concurrent(scenario);
}

static bool generate_settings(gf_concurrent_source *source, gf_scenario *scenario)
{
    for (int i = 0; i < DRAWS_MAX && gf_policy_can(source->generator.policy, &gf_step_settings);
         i++) {
        gf_generate_concurrent(&source->generator, scenario);
        if (gf_scenario_reads_settings(scenario))
            return true;
        gf_scenario_clear(scenario);
    }
    return false;
}

/* Two sessions of one profile, which meet wherever its settings are set up on first use. */
static bool share_profile(const gf_policy *policy, gf_scenario *scenario)
{
    if (!gf_policy_can(policy, &gf_step_settings) || !(policy->routes >> GF_ROUTE_SCOPE & 1))
        return false;
    scenario->profiles[1] = gf_plain_section(policy, 0);
    for (unsigned i = 0; i < 2; i++)
        gf_scenario_insert(scenario, i, &(gf_step){&gf_step_settings, i, i, .profile = 1});
    gf_scenario_fit(scenario, policy);
    return true;
}

void gf_concurrent_next(gf_concurrent_source *source, gf_scenario *scenario)
{
    /* A slow target gets through few scenarios, and chance could leave settings out of them all. */
    if (source->given == 0 && share_profile(source->generator.policy, scenario)) {
        source->given++;
        return;
    }
    if (source->given < OPENING && source->given++ % 3 == 1 && generate_settings(source, scenario))
        return;
    while (source->queued.count > 0 && gf_random_one_in(source->generator.random, 2)) {
        if (take_queued(source, scenario))
            return;
        gf_scenario_clear(scenario);
    }
    gf_generate_concurrent(&source->generator, scenario);
}
