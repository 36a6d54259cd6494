#include "fuzz/proposer.h"

#include <string.h>

#include "fuzz/generator/invent.h"
#include "fuzz/mutate.h"

enum { FRESH_PERCENT = 50 };
enum { LONG_WORK = 128, HUGE_WORK = 1024, LONG_BYTES = 1 << 11, HUGE_BYTES = 1 << 14 };

/* Scenarios that cost as much as dozens of others, and soon have shown most of what they can. The
 * n-th of a sort waits until `pace` * n * n scenarios are made. They come in runs of `burst`, since
 * after a scenario with a process of its own the next needs a new one too. */
enum { SETTINGS, HUGE, LONG };
static const struct {
    double pace;
    unsigned burst;
} rations[GF_COSTLY_SORTS] = {[SETTINGS] = {1, 4}, [HUGE] = {6, 1}, [LONG] = {0.04, 1}};

void gf_proposer_clear(gf_proposer *proposer)
{
    gf_text_clear(&proposer->output);
}

bool gf_input_read(gf_bytes input, const gf_policy *policy, gf_scenario *scenario)
{
    gf_error newer; /* a later grantfence shares the queue: its inputs are left to it */
    if (!gf_scenario_decode(input, scenario, &newer))
        return false;
    for (size_t i = 0; i < scenario->steps.count; i++)
        scenario->steps.items[i].pause.hit = 0;
    gf_scenario_fit(scenario, policy);
    return scenario->steps.count > 0;
}

static bool is_due(const gf_proposer *proposer, unsigned sort)
{
    uint64_t had = proposer->costly[sort],
             due = had - had % rations[sort].burst + rations[sort].burst;
    return rations[sort].pace * (double)due * (double)due <= (double)proposer->made;
}

static bool has_only_settings(const gf_policy *policy)
{
    return !gf_policy_can(policy, &gf_step_execute) && !gf_policy_can(policy, &gf_step_offer);
}

static bool has_huge_result(const gf_scenario *scenario)
{
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++)
        for (size_t i = 0; i < step->request_count; i++)
            if (step->requests[i].inject == GF_INJECT_HUGE_RESULT)
                return true;
    return false;
}

/* Makes `scenario` the output, unless it is of a sort that has had its ration. */
static bool admit(gf_proposer *proposer, const gf_scenario *scenario)
{
    gf_text *output = &proposer->output;
    output->size = 0;
    gf_scenario_encode(scenario, output);
    size_t work = gf_scenario_work(scenario);
    const bool sorts[GF_COSTLY_SORTS] = {
        [SETTINGS] = gf_scenario_reads_settings(scenario) && !has_only_settings(proposer->policy),
        [HUGE] = output->size > HUGE_BYTES || work > HUGE_WORK || has_huge_result(scenario),
        [LONG] = output->size > LONG_BYTES || work > LONG_WORK};
    if (scenario->steps.count == 0 || output->size > GF_INPUT_MAX_BYTES)
        return false;
    for (unsigned sort = 0; sort < GF_COSTLY_SORTS; sort++)
        if (sorts[sort] && !is_due(proposer, sort))
            return false;
    for (unsigned sort = 0; sort < GF_COSTLY_SORTS; sort++)
        proposer->costly[sort] += sorts[sort];
    return true;
}

static bool derive(gf_proposer *proposer, const gf_generator *generator, gf_bytes input,
                   gf_bytes other, gf_scenario *scenario)
{
    if (gf_random_below(generator->random, 100) < FRESH_PERCENT ||
        !gf_input_read(input, proposer->policy, scenario))
        return false;
    gf_scenario donor = {0};
    if (other.size > 0 && gf_random_one_in(generator->random, 4) &&
        gf_input_read(other, proposer->policy, &donor))
        gf_cross(generator, scenario, &donor);
    else
        gf_mutate(generator, scenario);
    gf_scenario_clear(&donor);
    gf_scenario_fit(scenario, proposer->policy);
    while (scenario->steps.count > 0 && gf_random_one_in(generator->random, 3)) {
        gf_mutate(generator, scenario);
        gf_scenario_fit(scenario, proposer->policy);
    }
    return admit(proposer, scenario) && !gf_bytes_equal(gf_text_bytes(&proposer->output), input);
}

gf_bytes gf_propose(gf_proposer *proposer, gf_bytes input, gf_bytes other)
{
    gf_text *output = &proposer->output;
    if (proposer->queue != NULL && gf_queue_take(proposer->queue, GF_INPUT_MAX_BYTES, output))
        return gf_text_bytes(output);

    const gf_generator generator = {proposer->policy, &proposer->random,
                                    .constants = proposer->constants};
    const gf_policy *policy = proposer->policy;
    gf_scenario scenario = {0};
    bool ready = derive(proposer, &generator, input, other, &scenario);
    /* What is turned down counts as made, so that some ration comes due whatever the policy. */
    for (; !ready; proposer->made += !ready) {
        gf_scenario_clear(&scenario);
        if (has_only_settings(policy) ||
            (gf_policy_can(policy, &gf_step_settings) && is_due(proposer, SETTINGS)))
            gf_generate_settings(&generator, &scenario);
        else
            gf_generate_grants(&generator, &scenario);
        ready = admit(proposer, &scenario);
    }
    proposer->made++;
    gf_scenario_clear(&scenario);
    return gf_text_bytes(output);
}

size_t gf_propose_into(gf_proposer *proposer, const uint8_t *data, size_t size,
                       const uint8_t *other, size_t other_size, uint8_t *output, size_t limit)
{
    gf_bytes input = gf_propose(proposer, (gf_bytes){(const char *)data, size},
                                (gf_bytes){(const char *)other, other_size});
    size = input.size < limit ? input.size : limit;
    memcpy(output, input.data, size);
    return size;
}
