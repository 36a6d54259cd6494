#include "fuzz/concurrent.h"

#include <stdlib.h>

#include "base/file.h"
#include "fuzz/generator/invent.h"

enum { OPENING = 12, DRAWS_MAX = 100, EXPIRY_PERIOD = 10, WORK_MAX = 256 };
/* One scenario in so many is about the life cycle, at first and later. Each run of it is a fork. */
enum { EARLY_LIVES = 12, EARLY_PERIOD = 3, LATE_PERIOD = 8 };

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

/* Another schedule may have all its sessions open at once. */
static bool is_concurrent(const gf_scenario *scenario, const gf_policy *policy)
{
    size_t sessions = (size_t)__builtin_popcount(gf_scenario_sessions(scenario));
    return sessions > 1 && gf_scenario_work(scenario) <= WORK_MAX &&
           sessions <= policy->most_sessions &&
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
    for (gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++) {
        step->pause = (gf_pause){0};
        step->repeat = (gf_repeat){0}; /* each schedule would pay for them */
    }
    gf_scenario_fit(scenario, source->generator.policy);
    gf_text_clear(&bytes);
    free(path);
    return read && is_concurrent(scenario, source->generator.policy);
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

static bool lives_are_due(const gf_concurrent_source *source, unsigned turn)
{
    const gf_policy *policy = source->generator.policy;
    unsigned period = source->lives < EARLY_LIVES ? EARLY_PERIOD : LATE_PERIOD;
    return turn > 2 && turn % period == 2 && gf_policy_can(policy, &gf_step_open_session);
}

void gf_concurrent_next(gf_concurrent_source *source, gf_scenario *scenario)
{
    const gf_policy *policy = source->generator.policy;
    unsigned turn = source->given++;
    /* A slow target gets through few scenarios, and chance could leave settings out of them all. */
    if (turn == 0 && share_profile(policy, scenario))
        return;
    if (turn < OPENING && turn % 3 == 1 && generate_settings(source, scenario))
        return;
    bool has_tools =
        gf_policy_can(policy, &gf_step_execute) || gf_policy_can(policy, &gf_step_offer);
    if (has_tools && turn % EXPIRY_PERIOD == EXPIRY_PERIOD - 1 && gf_policy_wants_waits(policy))
        return gf_generate_expiry(&source->generator, scenario);
    if (has_tools && lives_are_due(source, turn))
        return gf_generate_lives(&source->generator, scenario, source->lives++);
    while (source->queued.count > 0 && gf_random_one_in(source->generator.random, 2)) {
        if (take_queued(source, scenario))
            return;
        gf_scenario_clear(scenario);
    }
    gf_generate_concurrent(&source->generator, scenario);
}
