#include "fuzz/guide/guide.h"

#include <stdlib.h>

#include "fuzz/guide/changes.h"
#include "fuzz/guide/trim.h"
#include "fuzz/proposer.h"

enum { TRIM_RUNS = 40, CHANGES = 12, HEAVY = 600, PICKS_OF_INPUT = 6, USUAL_COUNT_MAX = 300 };

static gf_generator generator_of(gf_guide *guide)
{
    const gf_facts *facts = guide->feedback.search->facts;
    return (gf_generator){facts->policy, &guide->random, .constants = &facts->constants};
}

static bool read_input(const gf_guide *guide, const json_t *input, gf_scenario *scenario)
{
    return input != NULL &&
           gf_input_read((gf_bytes){json_string_value(input), json_string_length(input)},
                         guide->feedback.search->facts->policy, scenario);
}

/* False if it did not end well, or was not run. */
static bool run(gf_guide *guide, const gf_scenario *scenario, bool compares)
{
    return scenario->steps.count > 0 && !gf_search_is_over(guide->feedback.search) &&
           gf_feedback_try(&guide->feedback, scenario, compares, guide->map);
}

static void run_and_clear(gf_guide *guide, gf_scenario *scenario, bool compares)
{
    gf_scenario_fit(scenario, guide->feedback.search->facts->policy);
    run(guide, scenario, compares);
    gf_scenario_clear(scenario);
}

/* Each input that was kept is run once more, to see what it compares. */
static bool probe(gf_guide *guide)
{
    json_t *waiting = guide->feedback.unprobed;
    size_t count = json_array_size(waiting);
    gf_scenario scenario = {0};
    bool ready = read_input(guide, json_array_get(waiting, count - 1), &scenario);
    json_array_remove(waiting, count - 1);
    if (ready && gf_scenario_work(&scenario) < HEAVY && !gf_scenario_reads_settings(&scenario))
        run(guide, &scenario, true);
    gf_scenario_clear(&scenario);
    return count > 0;
}

/* A clue is tried again each time that the number of runs has doubled. */
static bool follow_clue(gf_guide *guide)
{
    static bool (*const feeds[])(const gf_generator *, gf_scenario *, const gf_compared *) = {
        gf_feed_requests, gf_feed_grant,  gf_feed_caller,
        gf_feed_caller,   gf_feed_caller, gf_feed_caller};
    enum { FIRST_DOUBLING = 8 };
    uint64_t runs = guide->feedback.search->tally->scenarios >> FIRST_DOUBLING;
    gf_clue *picked = gf_leads_pick_clue(guide->feedback.leads,
                                         1 + 2 * (unsigned)(64 - __builtin_clzll(runs | 1)));
    if (picked == NULL || (picked->tries > 0 && json_array_size(guide->feedback.unprobed) > 0))
        return probe(guide);
    gf_leads_count_try(guide->feedback.leads, picked);
    gf_clue clue = *picked;
    gf_generator generator = generator_of(guide);
    json_incref(clue.input);
    for (size_t i = 0; i < GF_COUNT(feeds); i++) {
        gf_scenario scenario = {0};
        if (read_input(guide, clue.input, &scenario) &&
            feeds[i](&generator, &scenario, &clue.comparison))
            run_and_clear(guide, &scenario, true);
        gf_scenario_clear(&scenario);
    }
    json_decref(clue.input);
    return true;
}

typedef struct goal {
    gf_guide *guide;
    size_t lead;
} goal;

static bool is_state(const goal *self)
{
    return self->lead >= self->guide->feedback.search->facts->counter_count;
}

static bool reaches(void *context, const gf_scenario *scenario)
{
    const goal *self = context;
    return run(self->guide, scenario, is_state(self)) &&
           self->guide->feedback.leads->last[self->lead];
}

/* False if the input does not reach it by itself, but only after others in the same process. */
static bool trim(goal *self, gf_scenario *scenario)
{
    gf_guide *guide = self->guide;
    gf_leads *leads = guide->feedback.leads;
    gf_generator generator = generator_of(guide);
    json_t *whole = json_incref(leads->items[self->lead].input);
    gf_trim(&(gf_trimmer){&generator, reaches, self, TRIM_RUNS}, scenario);
    bool steady = run(guide, scenario, true) && leads->last[self->lead];
    gf_text trimmed = {0};
    gf_scenario_encode(scenario, &trimmed);
    if (steady)
        gf_leads_trim(leads, whole, gf_text_bytes(&trimmed));
    gf_text_clear(&trimmed);
    json_decref(whole);
    return steady;
}

static void explore(gf_guide *guide, const gf_scenario *start, bool sweeps, bool compares)
{
    gf_generator generator = generator_of(guide);
    for (size_t n = 0; sweeps; n++) {
        gf_scenario scenario = gf_scenario_copy(start);
        if ((sweeps = gf_extend_by(&generator, &scenario, n)))
            run_and_clear(guide, &scenario, compares);
        gf_scenario_clear(&scenario);
    }
    for (size_t n = 0; n < 2 * start->steps.count && n < CHANGES; n++) {
        gf_scenario scenario = gf_scenario_copy(start);
        gf_change_within(&generator, &scenario, start->steps.count - n / 2);
        run_and_clear(guide, &scenario, compares);
    }
    for (int i = 0; i < CHANGES; i++) {
        gf_scenario scenario = gf_scenario_copy(start);
        gf_change_end(&generator, &scenario);
        run_and_clear(guide, &scenario, compares || gf_random_one_in(&guide->random, 4));
    }
}

/* The leads of one input were mostly reached by the same steps, so a pick counts for them all. */
static void count_pick(gf_leads *leads, gf_lead *picked, bool worthwhile)
{
    for (gf_lead *lead = leads->items; lead < leads->items + leads->count; lead++)
        if (lead == picked || (worthwhile && lead->input == picked->input))
            lead->worn = ++lead->picks % PICKS_OF_INPUT == 0;
    if (!worthwhile) {
        json_decref(picked->input);
        picked->input = NULL;
    }
}

static bool follow_lead(gf_guide *guide)
{
    gf_leads *leads = guide->feedback.leads;
    gf_lead *lead = gf_leads_pick(leads);
    if (lead == NULL)
        return false;
    goal self = {guide, (size_t)(lead - leads->items)};
    gf_scenario scenario = {0};
    bool worthwhile =
        read_input(guide, lead->input, &scenario) && !gf_scenario_reads_settings(&scenario) &&
        gf_scenario_work(&scenario) < HEAVY && (lead->trimmed || trim(&self, &scenario));
    if (worthwhile)
        explore(guide, &scenario, lead->picks % 2 == 0, is_state(&self));
    count_pick(leads, lead, worthwhile);
    gf_scenario_clear(&scenario);
    return true;
}

/* Just around a number of the target's, a power of two or a round number. */
static bool try_bulk(gf_guide *guide)
{
    static const size_t usual[] = {8,   16,  16,  32,  32,  32,  64,   64,   100,  128,
                                   128, 256, 256, 256, 256, 512, 1000, 1024, 4096, 65536};
    gf_random *random = &guide->random;
    const gf_clue *own =
        gf_random_one_in(random, 3) ? NULL : gf_leads_pick_count(guide->feedback.leads);
    size_t count = (own ? own->comparison.numbers[1] : GF_INVENT_ITEM(random, usual)) +
                   gf_random_below(random, 4) - 2;
    /* A count waits until one run of it is a small part of all so far. */
    if (count > USUAL_COUNT_MAX && count > guide->feedback.work / 32)
        return true;
    gf_scenario scenario = {0};
    const gf_lead *lead =
        &guide->feedback.leads
             ->items[gf_random_below(random, guide->feedback.search->facts->counter_count)];
    size_t at = own && own->input ? own->comparison.step : SIZE_MAX;
    if (gf_random_below(random, 4) < (own && own->input ? 3 : 2) &&
        read_input(guide, own && own->input ? own->input : lead->input, &scenario) &&
        (gf_scenario_work(&scenario) >= HEAVY / 4 || gf_scenario_reads_settings(&scenario)))
        gf_scenario_clear(&scenario);
    gf_generator generator = generator_of(guide);
    gf_make_bulk(&generator, &scenario, at, count);
    run_and_clear(guide, &scenario, false);
    return true;
}

static bool try_collisions(gf_guide *guide)
{
    gf_generator generator = generator_of(guide);
    gf_scenario scenario = {0};
    bool many = gf_collisions_next(guide->collisions, &generator, &scenario);
    gf_scenario_fit(&scenario, generator.policy);
    bool any = scenario.steps.count > 0;
    guide->feedback.collisions = many ? guide->collisions : NULL;
    run_and_clear(guide, &scenario, many);
    guide->feedback.collisions = NULL;
    return any;
}

/* The first is the engine's. A task that has nothing to do returns false. */
static const struct {
    bool (*perform)(gf_guide *guide);
    double share;
} tasks[GF_GUIDE_TASKS] = {
    {NULL, 7}, {follow_clue, 4}, {follow_lead, 6}, {try_bulk, 3}, {try_collisions, 1}};

/* With --runs the clock must decide nothing. */
static double effort(const gf_guide *guide)
{
    const gf_search *search = guide->feedback.search;
    return search->timed ? gf_clock_now() - search->tally->triage_seconds
                         : (double)guide->feedback.work;
}

static bool is_guidable(const gf_search *search)
{
    const gf_policy *policy = search->facts->policy;
    return search->facts->counter_count > 0 &&
           (gf_policy_can(policy, &gf_step_execute) || gf_policy_can(policy, &gf_step_offer));
}

void gf_guide_start(gf_guide *guide, gf_search *search, const char *engine)
{
    *guide = (gf_guide){gf_feedback_make(search, engine), .random = {search->seed ^ GF_HASH_START}};
    guide->map = gf_alloc(guide->feedback.size, 1);
    if (is_guidable(search)) {
        guide->feedback.leads = gf_leads_new(search->facts, search->seed);
        guide->feedback.unprobed = json_array();
        guide->collisions = gf_collisions_new();
    }
    guide->stored =
        gf_queue_is_empty(&guide->feedback.queue) ? 0 : guide->feedback.queue.waiting.count;
    gf_feedback_seed(&guide->feedback);
}

void gf_guide_clear(gf_guide *guide)
{
    gf_leads_free(guide->feedback.leads);
    gf_collisions_free(guide->collisions);
    json_decref(guide->feedback.unprobed);
    gf_feedback_clear(&guide->feedback);
    free(guide->map);
}

void gf_guide_run(gf_guide *guide, gf_bytes input, uint8_t *map)
{
    double before = effort(guide);
    uint64_t work = guide->feedback.work;
    gf_feedback_run(&guide->feedback, input, map);
    if (guide->stored > 0) {
        guide->stored -= guide->feedback.work > work;
        return;
    }
    guide->spent[0] += (effort(guide) - before) / tasks[0].share;
    for (size_t i = 1; guide->feedback.leads != NULL && i < GF_GUIDE_TASKS; i++) {
        while (guide->spent[i] < guide->spent[0] && !gf_search_is_over(guide->feedback.search)) {
            before = effort(guide);
            if (tasks[i].perform(guide))
                guide->spent[i] += (effort(guide) - before) / tasks[i].share;
            else
                guide->spent[i] = guide->spent[0];
        }
    }
}
