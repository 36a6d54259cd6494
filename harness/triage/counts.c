/* The passes over steps' repetitions. */
#include "harness/model/repeat.h"
#include "harness/triage/shrink.h"

static gf_repeat repeat_at(const gf_case *subject, size_t index)
{
    const gf_scenario *scenario = &subject->scenario;
    return index < scenario->steps.count ? scenario->steps.items[index].repeat : (gf_repeat){0};
}

static bool try_repeat(gf_case *subject, size_t index, gf_repeat repeat)
{
    gf_step step = subject->scenario.steps.items[index];
    step.repeat = repeat;
    return gf_case_try_step(subject, index, step);
}

/* One repetition is no long history, and an ordinary step says the same more plainly. */
static bool try_spelt_out(gf_case *subject, size_t index, size_t names)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_step first = candidate.steps.items[index];
    gf_fresh_pool pool = gf_repeat_pool(&first, gf_case_policy(subject));
    unsigned newcomer = (unsigned)__builtin_popcount(gf_scenario_sessions(&candidate));
    first.session = first.repeat.fresh >= GF_FRESH_SESSIONS ? newcomer : first.session;
    first.grant.names = pool.count > 0
                            ? (gf_names){pool.tools, names < pool.count ? names : pool.count}
                            : first.grant.names;
    first.request_count = 0;
    first.pause = (gf_pause){0};
    first.repeat = candidate.steps.items[index].repeat = (gf_repeat){0};
    gf_scenario_insert(&candidate, index, &first);
    return gf_case_try(subject, &candidate);
}

void gf_simplify_repeats(gf_case *subject)
{
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        gf_repeat given = repeat_at(subject, i);
        if (given.times == 0 || try_repeat(subject, i, (gf_repeat){0}) ||
            try_spelt_out(subject, i, 1) || try_spelt_out(subject, i, GF_POOL_MAX))
            continue;
        for (gf_freshness fresh = GF_FRESH_NOTHING; fresh < given.fresh; fresh++)
            if (try_repeat(subject, i, (gf_repeat){given.times, fresh}))
                break;
    }
}

/* A counter that wraps fails at one count in so many, and halving would step over the first. */
static void try_first_wrap(gf_case *subject, size_t index)
{
    gf_repeat given = repeat_at(subject, index);
    for (unsigned period = 16; period < given.times; period *= 16)
        if (try_repeat(subject, index,
                       (gf_repeat){(given.times - period / 2) % period + period / 2, given.fresh}))
            return;
}

void gf_shrink_repeats(gf_case *subject)
{
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        try_first_wrap(subject, i);
        gf_repeat now;
        for (unsigned passing = 0; (now = repeat_at(subject, i)).times > passing + 1;) {
            now.times = (now.times + passing) / 2;
            if (!try_repeat(subject, i, now))
                passing = now.times;
        }
    }
}
