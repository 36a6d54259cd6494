/* The passes that take things out. */
#include <string.h>

#include "harness/triage/shrink.h"

static void remove_sessions(gf_case *subject)
{
    for (unsigned session = GF_SESSIONS_MAX; session-- > 0;) {
        uint32_t present = gf_scenario_sessions(&subject->scenario);
        if ((present >> session & 1) == 0 || present == 1U << session)
            continue;
        gf_scenario candidate = gf_scenario_copy(&subject->scenario);
        for (size_t i = candidate.steps.count; i-- > 0;)
            if (candidate.steps.items[i].session == session)
                gf_scenario_remove(&candidate, i);
        gf_case_try(subject, &candidate);
    }
}

void gf_shrink_steps(gf_case *subject)
{
    remove_sessions(subject);
    for (size_t size = subject->scenario.steps.count / 3 + 1; size > 0; size /= 2) {
        for (size_t end = subject->scenario.steps.count; end >= size; end -= size) {
            if (end > subject->scenario.steps.count || size == subject->scenario.steps.count)
                continue;
            gf_scenario candidate = gf_scenario_copy(&subject->scenario);
            for (size_t i = 1; i <= size; i++)
                gf_scenario_remove(&candidate, end - i);
            gf_case_try(subject, &candidate);
        }
    }
}

static gf_scenario without_requests(const gf_case *subject, size_t index, size_t start, size_t end)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_step *step = &candidate.steps.items[index];
    memmove(step->requests + start, step->requests + end,
            (step->request_count - end) * sizeof *step->requests);
    step->request_count -= end - start;
    return candidate;
}

static size_t requests_of(const gf_case *subject, size_t index)
{
    const gf_scenario *scenario = &subject->scenario;
    return index < scenario->steps.count ? scenario->steps.items[index].request_count : 0;
}

/* A request that goes unanswered even as the first is refused; no other one stalled the loop. */
static void try_as_first(gf_case *subject)
{
    gf_violation goal = subject->violation;
    if (goal.symptom != &gf_symptom_unserved || goal.request <= 0)
        return;
    gf_scenario candidate = without_requests(subject, goal.step, 0, (size_t)goal.request);
    goal.symptom = &gf_symptom_refused;
    gf_case_try_for(subject, &candidate, goal);
}

/* Twins are judged only while they send the same, so each loses a request with the other. */
static void shrink_twins(gf_case *subject)
{
    for (size_t end = gf_case_step(subject)->request_count; end > 0; end--) {
        size_t index = subject->violation.step;
        if (end > requests_of(subject, index)) /* the failure has moved to another pair */
            continue;
        gf_scenario candidate = without_requests(subject, index, end - 1, end);
        gf_step *step = &candidate.steps.items[index];
        step[-1].request_count = step->request_count;
        memcpy(step[-1].requests, step->requests, step->request_count * sizeof *step->requests);
        gf_case_try(subject, &candidate);
    }
}

void gf_shrink_requests(gf_case *subject)
{
    try_as_first(subject);
    if (subject->violation.symptom == &gf_symptom_mismatch)
        shrink_twins(subject);
    for (size_t index = 0; index < subject->scenario.steps.count; index++) {
        for (size_t size = requests_of(subject, index); size > 0; size /= 2) {
            for (size_t end = requests_of(subject, index); end >= size; end -= size) {
                size_t count = requests_of(subject, index);
                bool needed = index == subject->violation.step && subject->violation.request >= 0 &&
                              size == count &&
                              !(subject->violation.symptom->traits & GF_OF_PROCESS);
                if (end > count || needed)
                    continue;
                gf_scenario candidate = without_requests(subject, index, end - size, end);
                gf_case_try(subject, &candidate);
            }
        }
    }
}
