/* Shrinking the history that a case needs: most often it is a count, of any scenario. */
#include "harness/triage/shrink.h"

#include <string.h>

enum { MOST_CUTS = 64 };

static size_t work_in(const gf_scenario *scenario)
{
    size_t work = scenario->steps.count;
    for (size_t i = 0; i < scenario->steps.count; i++)
        work += scenario->steps.items[i].request_count;
    return work;
}

static size_t work_before(const gf_scenario *scenario)
{
    size_t work = 0;
    for (size_t i = 0; i < scenario->before.count; i++) {
        gf_scenario earlier = {0};
        gf_error ignored;
        if (gf_scenario_decode(scenario->before.items[i].compact, &earlier, &ignored))
            work += work_in(&earlier) * scenario->before.items[i].times;
        gf_scenario_clear(&earlier);
    }
    return work;
}

/* With itself, `times` times over, as its whole history. */
static bool try_repeats(gf_case *subject, unsigned times)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_text compact = {0};
    gf_scenario_encode(&candidate, &compact);
    candidate.before.count = 0;
    if (times > 0)
        gf_scenario_add_earlier(&candidate, gf_text_bytes(&compact), times);
    gf_text_clear(&compact);
    return gf_case_try(subject, &candidate);
}

/* The first power of two that fails, or 0. */
static unsigned find_repeats(gf_case *subject)
{
    size_t most = 4 * work_before(&subject->scenario) / (work_in(&subject->scenario) | 1) + 2;
    for (unsigned times = 1; times <= most && times <= GF_EARLIER_MAX / 2; times *= 2)
        if (try_repeats(subject, times))
            return times;
    return 0;
}

void gf_loosen_history(gf_case *subject)
{
    unsigned times = subject->scenario.before.count > 0 ? find_repeats(subject) : 0;
    if (times > 0)
        try_repeats(subject, 2 * times);
}

static void find_least_count(gf_case *subject)
{
    for (unsigned passing = 0; subject->scenario.before.items[0].times > passing + 1;) {
        gf_scenario candidate = gf_scenario_copy(&subject->scenario);
        unsigned middle = (candidate.before.items[0].times + passing) / 2;
        candidate.before.items[0].times = middle;
        if (!gf_case_try(subject, &candidate))
            passing = middle;
    }
}

static void cut_out_scenarios(gf_case *subject)
{
    unsigned cuts = 0;
    for (size_t size = subject->scenario.before.count / 2; size > 0; size /= 2) {
        for (size_t start = 0; start + size <= subject->scenario.before.count &&
                               size < subject->scenario.before.count && cuts++ < MOST_CUTS;) {
            gf_scenario candidate = gf_scenario_copy(&subject->scenario);
            gf_earlier *at = candidate.before.items + start;
            candidate.before.count -= size;
            memmove(at, at + size, (candidate.before.count - start) * sizeof *at);
            start += gf_case_try(subject, &candidate) ? 0 : size;
        }
    }
}

void gf_shrink_history(gf_case *subject)
{
    if (subject->scenario.before.count > 0 && find_repeats(subject) == 0)
        cut_out_scenarios(subject);
    if (subject->scenario.before.count == 1)
        find_least_count(subject);
}
