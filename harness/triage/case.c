#include "harness/triage/case.h"

#include <stdlib.h>
#include <string.h>

gf_case gf_case_make(gf_checker *checker, const gf_scenario *scenario,
                     const gf_violation *violation)
{
    return (gf_case){checker, gf_scenario_copy(scenario), .violation = *violation};
}

void gf_case_clear(gf_case *subject)
{
    gf_scenario_clear(&subject->scenario);
}

/* A grant that allows something must go on doing so. Otherwise every gain would shrink to the
 * empty grant's, and one shallow fault would hide all the deeper ones. */
static bool is_like(const gf_violation *violation, const gf_violation *goal)
{
    bool gain = goal->symptom == &gf_symptom_gained || goal->symptom == &gf_symptom_offered;
    bool fatal = goal->symptom == &gf_symptom_crash || goal->symptom == &gf_symptom_timeout;
    if (violation->symptom != goal->symptom || violation->site != goal->site)
        return false;
    if (gain && goal->granted_something && !violation->granted_something)
        return false;
    if (goal->symptom == &gf_symptom_offered && strcmp(violation->name, goal->name) != 0)
        return false;
    return violation->transport == goal->transport || (fatal && violation->transport < 0);
}

const gf_violation *gf_verdict_match(const gf_verdict *verdict, const gf_violation *goal)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (is_like(&verdict->items[i], goal))
            return &verdict->items[i];
    return NULL;
}

/* Takes `verdict`. */
static bool shows(gf_case *subject, gf_verdict verdict, gf_violation goal)
{
    const gf_violation *match = gf_verdict_match(&verdict, &goal);
    bool found = match != NULL;
    if (found)
        subject->violation = *match;
    gf_verdict_clear(&verdict);
    return found;
}

static bool fails(gf_case *subject, const gf_scenario *scenario, gf_violation goal)
{
    if (subject->tries == 0)
        return shows(subject, gf_checker_verdict(subject->checker, scenario), goal);
    for (unsigned i = 0; i < subject->tries && scenario->steps.count > 0; i++)
        if (shows(subject, gf_checker_retry(subject->checker, scenario, false), goal))
            return true;
    return false;
}

unsigned gf_case_count_failures(gf_case *subject, unsigned runs)
{
    unsigned failures = 0;
    for (unsigned i = 0; i < runs; i++)
        failures += shows(subject, gf_checker_retry(subject->checker, &subject->scenario, false),
                          subject->violation);
    return failures;
}

bool gf_case_holds(gf_case *subject)
{
    return fails(subject, &subject->scenario, subject->violation);
}

bool gf_case_try_for(gf_case *subject, gf_scenario *candidate, gf_violation goal)
{
    gf_scenario_fit(candidate, gf_case_policy(subject));
    bool differs = !gf_scenario_equal(candidate, &subject->scenario);
    if (!differs || !fails(subject, candidate, goal)) {
        gf_scenario_clear(candidate);
        return false;
    }
    gf_scenario_clear(&subject->scenario);
    subject->scenario = *candidate;
    subject->changes++;
    return true;
}

bool gf_case_try(gf_case *subject, gf_scenario *candidate)
{
    return gf_case_try_for(subject, candidate, subject->violation);
}

bool gf_case_try_step(gf_case *subject, size_t index, gf_step step)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_scenario_remove(&candidate, index);
    gf_scenario_insert(&candidate, index, &step);
    return gf_case_try(subject, &candidate);
}

bool gf_case_try_request(gf_case *subject, size_t index, size_t request,
                         gf_step_request replacement)
{
    gf_step step = subject->scenario.steps.items[index];
    gf_step_request *requests = gf_alloc(step.request_count, sizeof *requests);
    step.requests = memcpy(requests, step.requests, step.request_count * sizeof *requests);
    requests[request] = replacement;
    bool kept = gf_case_try_step(subject, index, step);
    free(requests);
    return kept;
}

const gf_policy *gf_case_policy(const gf_case *subject)
{
    return subject->checker->facts->policy;
}

const gf_step *gf_case_step(const gf_case *subject)
{
    return &subject->scenario.steps.items[subject->violation.step];
}

gf_rights gf_case_rights(const gf_case *subject, size_t index)
{
    return gf_scenario_rights(gf_case_policy(subject), &subject->scenario, index);
}

bool gf_threads_are_private(const gf_scenario *scenario)
{
    const gf_step *steps = scenario->steps.items;
    for (size_t i = 0; i < scenario->steps.count; i++)
        for (size_t j = 0; j < i; j++)
            if ((steps[i].session == steps[j].session) != (steps[i].thread == steps[j].thread))
                return false;
    return true;
}

void gf_case_try_new_threads(gf_case *subject)
{
    const gf_scenario *scenario = &subject->scenario;
    if (!gf_threads_are_reused(scenario) || __builtin_popcount(gf_scenario_sessions(scenario)) < 2)
        return;
    gf_scenario candidate = gf_scenario_copy(scenario);
    unsigned threads[GF_SESSIONS_MAX] = {0}, count = 0;
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i], *former = gf_scenario_former(scenario, i);
        if (former == NULL || former->thread != step->thread)
            threads[step->session] = count++ % GF_THREADS_MAX;
        candidate.steps.items[i].thread = threads[step->session];
    }
    gf_case_try(subject, &candidate);
}
