/* The passes over `wait` steps. */
#include "harness/triage/shrink.h"

static bool is_wait(const gf_case *subject, size_t index)
{
    return index < subject->scenario.steps.count &&
           subject->scenario.steps.items[index].type == &gf_step_wait;
}

/* Time passes for all, so a session that only waits has no part in the failure. */
static void hand_over(gf_case *subject, size_t index)
{
    gf_step step = subject->scenario.steps.items[index];
    const gf_step *failing = gf_case_step(subject);
    if (step.session == failing->session)
        return;
    step.session = failing->session;
    step.thread = failing->thread;
    gf_case_try_step(subject, index, step);
}

/* Adds the wait at `index` to the one before it. */
static void merge(gf_case *subject, size_t index)
{
    size_t earlier = index;
    while (earlier-- > 0 && !is_wait(subject, earlier))
        continue;
    if (!is_wait(subject, earlier))
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    candidate.steps.items[earlier].seconds += candidate.steps.items[index].seconds;
    gf_scenario_remove(&candidate, index);
    gf_case_try(subject, &candidate);
}

void gf_simplify_waits(gf_case *subject)
{
    for (size_t i = subject->scenario.steps.count; i-- > 0;) {
        if (is_wait(subject, i))
            merge(subject, i);
        if (is_wait(subject, i))
            hand_over(subject, i);
    }
}

void gf_shrink_waits(gf_case *subject, unsigned runs)
{
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        unsigned passing = 0;
        for (unsigned left = runs; left > 0 && is_wait(subject, i); left--) {
            gf_step step = subject->scenario.steps.items[i];
            if (step.seconds - passing <= 1)
                break;
            step.seconds = passing + (step.seconds - passing) / 2;
            if (!gf_case_try_step(subject, i, step))
                passing = step.seconds;
        }
    }
}
