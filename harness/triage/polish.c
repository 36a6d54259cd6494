/* Shortening bytes, and other changes that leave a finding's class as it is. */
#include <stdlib.h>
#include <string.h>

#include "harness/triage/shrink.h"

enum { MOST_RUNS = 40, MOST_SLOW_RUNS = 4, SMALLEST_CUT = 16, READABLE = 200 };

/* As a change of class would make it another finding, such a change is taken back. */
static bool keep_class(gf_case *subject, gf_case *trial, bool failed)
{
    char *before = gf_failure_class(GF_FAILURE(subject)),
         *after = gf_failure_class(GF_FAILURE(trial));
    bool kept = failed &&
                gf_failure_rule(GF_FAILURE(subject)) == gf_failure_rule(GF_FAILURE(trial)) &&
                strcmp(before, after) == 0;
    gf_case_clear(kept ? subject : trial);
    if (kept)
        *subject = *trial;
    free(before);
    free(after);
    return kept;
}

static gf_bytes *bytes_of(gf_step_request *request)
{
    return request->raw.data != NULL ? &request->raw : &request->tool;
}

static bool try_bytes(gf_case *subject, size_t index, size_t number, gf_bytes bytes)
{
    gf_step_request request = subject->scenario.steps.items[index].requests[number];
    *bytes_of(&request) = bytes;
    gf_case trial = gf_case_make(subject->checker, &subject->scenario, &subject->violation);
    return keep_class(subject, &trial, gf_case_try_request(&trial, index, number, request));
}

static bool try_cut(gf_case *subject, size_t index, size_t number, size_t start, size_t size)
{
    gf_bytes bytes = *bytes_of(&subject->scenario.steps.items[index].requests[number]);
    gf_text shorter = {0};
    gf_text_append(&shorter, bytes.data, start);
    gf_text_append(&shorter, bytes.data + start + size, bytes.size - start - size);
    bool kept = try_bytes(subject, index, number, gf_text_bytes(&shorter));
    gf_text_clear(&shorter);
    return kept;
}

static size_t size_at(const gf_case *subject, size_t index, size_t number)
{
    const gf_scenario *scenario = &subject->scenario;
    if (index >= scenario->steps.count || number >= scenario->steps.items[index].request_count)
        return 0;
    gf_step_request *request = &scenario->steps.items[index].requests[number];
    bool declared =
        !request->raw.data && gf_policy_tool(gf_case_policy(subject), request->tool) >= 0;
    return declared ? 0 : bytes_of(request)->size;
}

/* Only what is too long to read is cut, since a cut request no longer looks like one. */
static void shorten(gf_case *subject, size_t index, size_t number, unsigned *runs)
{
    static const char *const simplest[] = {"[]", "null", "{"};
    bool raw = subject->scenario.steps.items[index].requests[number].raw.data != NULL;
    for (size_t i = 0; raw && i < GF_COUNT(simplest); i++)
        if (try_bytes(subject, index, number, gf_bytes_of(simplest[i])))
            return;
    for (size_t size = size_at(subject, index, number) / 2; size >= SMALLEST_CUT; size /= 2)
        for (size_t start = 0; size_at(subject, index, number) > (raw ? READABLE : SMALLEST_CUT) &&
                               start + size < size_at(subject, index, number) && *runs > 0;
             --*runs)
            start += try_cut(subject, index, number, start, size) ? 0 : size;
}

/* A bleed reads best when the other session was granted the very tool that leaks. */
static void grant_the_leak(gf_case *subject, size_t index)
{
    gf_step step = subject->scenario.steps.items[index];
    gf_violation at = subject->violation;
    if (at.symptom != &gf_symptom_gained || at.tool < 0 || !gf_step_has_grant(&step) ||
        step.grant.kind != GF_GRANT_LIST || step.session == gf_case_step(subject)->session)
        return;
    step.grant.names = (gf_names){&gf_case_policy(subject)->tools[at.tool].name, 1};
    gf_case trial = gf_case_make(subject->checker, &subject->scenario, &at);
    keep_class(subject, &trial, gf_case_try_step(&trial, index, step));
}

void gf_shrink_polish(gf_case *subject)
{
    unsigned runs = subject->violation.symptom == &gf_symptom_timeout ? MOST_SLOW_RUNS : MOST_RUNS;
    gf_shrink_waits(subject, runs);
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        for (size_t j = 0; j < subject->scenario.steps.items[i].request_count; j++)
            shorten(subject, i, j, &runs);
        grant_the_leak(subject, i);
    }
    gf_shrink_history(subject);
    gf_shrink_repeats(subject);
}
