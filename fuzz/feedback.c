#include "fuzz/feedback.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/proposer.h"
#include "fuzz/seeds.h"

/* An engine gives up on a target whose first input reaches nothing, hence the cell before these. */
enum { STATES_AT = 64, COUNTERS_AT = STATES_AT + GF_STATES, ALIGNMENT = 64 };

static gf_queue queue_of(const gf_search *search)
{
    return (gf_queue){search->queue, search->scratch, .shared = search->jobs > 1};
}

gf_feedback gf_feedback_make(gf_search *search, const char *engine)
{
    size_t size =
        (COUNTERS_AT + search->facts->counter_count + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return (gf_feedback){search, engine, queue_of(search), size, .seen = gf_alloc(size, 1)};
}

void gf_feedback_clear(gf_feedback *feedback)
{
    gf_queue_clear(&feedback->queue);
    free(feedback->seen);
    *feedback = (gf_feedback){0};
}

/* Once, or from 2, 8, 32 or 128 times on. Finer counts mostly measure how long the scenario is, and
 * would fill the corpus with slow ones. */
static void classify(uint8_t *restrict cells, const uint8_t *restrict counters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = counters[i] < 2     ? counters[i]
                   : counters[i] < 8   ? 2
                   : counters[i] < 32  ? 4
                   : counters[i] < 128 ? 8
                                       : 16;
}

static bool merge(uint8_t *restrict seen, const uint8_t *restrict map, size_t size)
{
    uint8_t news = 0;
    for (size_t i = 0; i < size; i++) {
        news |= map[i] & ~seen[i];
        seen[i] |= map[i];
    }
    return news != 0;
}

static void keep(gf_feedback *feedback, gf_bytes input, bool announced)
{
    gf_error error;
    if (!gf_queue_add(&feedback->queue, input, announced, &error))
        gf_search_fail(feedback->search, error.message);
    size_t states = 0;
    for (size_t i = 0; i < GF_STATES; i++)
        states += feedback->seen[STATES_AT + i] != 0;
    gf_tally *tally = feedback->search->tally;
    snprintf(tally->note, sizeof tally->note,
             "%s kept %zu inputs, and reached %zu states of the model", feedback->engine,
             ++feedback->kept, states);
}

/* False if the run ended badly: its mutants would mostly end the same way, and slowly. */
static bool run_scenario(gf_feedback *feedback, const gf_scenario *scenario, gf_bytes input,
                         gf_run run, uint8_t *map, bool foreign)
{
    gf_search *search = feedback->search;
    const gf_trace *trace = gf_search_run(search, scenario, run);
    bool well = trace->ending == GF_ENDED_WELL;
    size_t room = feedback->size - COUNTERS_AT;
    feedback->work += gf_scenario_work(scenario);
    if (well)
        classify(map + COUNTERS_AT, trace->counters,
                 trace->counter_count < room ? trace->counter_count : room);
    if (feedback->collisions != NULL)
        gf_collisions_note(feedback->collisions, search->facts->policy, scenario,
                           well ? trace : NULL);
    else if (well && feedback->leads != NULL)
        gf_leads_note(feedback->leads, input, trace);
    gf_search_judge(search, scenario, trace);
    if (!well)
        return false;
    classify(map + STATES_AT, search->states, GF_STATES);
    if (!merge(feedback->seen, map, feedback->size) || input.size > GF_INPUT_MAX_BYTES)
        return true;
    keep(feedback, input, foreign);
    if (feedback->unprobed != NULL && !run.compares)
        json_array_append_new(feedback->unprobed, json_stringn_nocheck(input.data, input.size));
    return true;
}

static void start_map(const gf_feedback *feedback, uint8_t *map)
{
    memset(map, 0, feedback->size);
    map[0] = 1;
}

void gf_feedback_run(gf_feedback *feedback, gf_bytes input, uint8_t *map)
{
    start_map(feedback, map);
    gf_scenario scenario = {0};
    if (gf_input_read(input, feedback->search->facts->policy, &scenario))
        run_scenario(feedback, &scenario, input, (gf_run){0}, map, false);
    gf_scenario_clear(&scenario);
}

bool gf_feedback_try(gf_feedback *feedback, const gf_scenario *scenario, bool compares,
                     uint8_t *map)
{
    start_map(feedback, map);
    gf_text input = {0};
    gf_scenario_encode(scenario, &input);
    bool well = run_scenario(feedback, scenario, gf_text_bytes(&input),
                             (gf_run){.compares = compares}, map, true);
    gf_text_clear(&input);
    return well;
}

void gf_feedback_seed(gf_feedback *feedback)
{
    gf_search *search = feedback->search;
    gf_random random = {~search->seed};
    gf_scenarios seeds = {0};
    if (gf_queue_is_empty(&feedback->queue))
        seeds =
            gf_seeds(&(gf_generator){search->facts->policy, &random, &search->facts->constants});
    uint8_t *map = gf_alloc(feedback->size, 1);
    for (size_t i = 0; i < seeds.count; i++) {
        gf_text input = {0};
        gf_scenario_encode(&seeds.items[i], &input);
        if (!gf_search_is_over(search))
            gf_feedback_run(feedback, gf_text_bytes(&input), map);
        gf_text_clear(&input);
        gf_scenario_clear(&seeds.items[i]);
    }
    free(seeds.items);
    free(map);
    gf_queue_clear(&feedback->queue);
    feedback->queue = queue_of(search);
}
