#include "fuzz/proposer.h"

#include "fuzz/mutate.h"
#include "harness/scenario/invent.h"

/* The generator alone reaches most faults, so it has the first scenarios to itself. */
enum { OPENING = 512, FRESH_PERCENT = 40 };
/* A new process costs as much as dozens of other scenarios, and there are few ways to combine
 * profiles: they get one scenario in 16 at first, and one in 512 later. */
enum { EARLY_COSTLY = 128, EARLY_ODDS = 16, LATE_ODDS = 512 };
/* A mutant that has grown past these is slow, and shows little that a short one would not. */
enum { STEPS_MAX = 16, SPARE_REQUESTS = 64 };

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

static bool settings_are_due(const gf_proposer *proposer)
{
    const gf_policy *policy = proposer->policy;
    if (!gf_policy_can(policy, GF_STEP_EXECUTE) && !gf_policy_can(policy, GF_STEP_OFFER))
        return true;
    uint64_t early = proposer->made / EARLY_ODDS;
    return gf_policy_can(policy, GF_STEP_SETTINGS) &&
           proposer->costly <
               (early < EARLY_COSTLY ? early : EARLY_COSTLY) + proposer->made / LATE_ODDS;
}

static bool is_worth_running(const gf_proposer *proposer, const gf_scenario *scenario)
{
    size_t requests = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        requests += scenario->steps.items[i].ask_count;
    return scenario->steps.count > 0 && scenario->steps.count <= STEPS_MAX &&
           requests <= (size_t)proposer->policy->budget + SPARE_REQUESTS &&
           (gf_scenario_count(scenario, GF_STEP_SETTINGS) == 0 || settings_are_due(proposer));
}

static bool derive(gf_proposer *proposer, const gf_generator *generator, gf_bytes input,
                   gf_bytes other, gf_scenario *scenario)
{
    if (proposer->made < OPENING || gf_random_below(generator->random, 100) < FRESH_PERCENT ||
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
    return is_worth_running(proposer, scenario);
}

gf_bytes gf_propose(gf_proposer *proposer, gf_bytes input, gf_bytes other)
{
    gf_text *output = &proposer->output;
    if (proposer->queue != NULL && gf_queue_take(proposer->queue, GF_INPUT_MAX_BYTES, output))
        return gf_text_bytes(output);

    const gf_generator generator = {proposer->policy, &proposer->random, proposer->constants};
    for (bool fresh = false;; fresh = true) {
        gf_scenario scenario = {0};
        if (fresh || !derive(proposer, &generator, input, other, &scenario)) {
            gf_scenario_clear(&scenario);
            (settings_are_due(proposer) ? gf_generate_settings : gf_generate_grants)(&generator,
                                                                                     &scenario);
        }
        output->size = 0;
        gf_scenario_encode(&scenario, output);
        proposer->made++;
        proposer->costly += gf_scenario_count(&scenario, GF_STEP_SETTINGS) > 0;
        gf_scenario_clear(&scenario);
        if (output->size <= GF_INPUT_MAX_BYTES &&
            (fresh || !gf_bytes_equal(gf_text_bytes(output), input)))
            return gf_text_bytes(output);
    }
}
