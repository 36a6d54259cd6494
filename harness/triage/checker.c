#include "harness/triage/checker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/triage/alarms.h"
#include "harness/triage/past.h"
#include "harness/triage/solo.h"

enum { MOST_REMEMBERED = 8192 };

void gf_checker_clear(gf_checker *checker)
{
    free(checker->failure);
    gf_strings_clear(&checker->unsteady);
    json_decref(checker->verdicts);
    json_decref(checker->readings);
    *checker = (gf_checker){0};
}

bool gf_checker_is_open(const gf_checker *checker)
{
    return !checker->cut && checker->failure == NULL;
}

static const gf_trace *run_one(gf_checker *checker, const gf_scenario *scenario, gf_run run)
{
    static const gf_trace not_run = {.ending = GF_ENDED_CUT, .summary = "", .detail = ""};
    if (!gf_checker_is_open(checker))
        return &not_run;
    run.deadline = checker->deadline;
    run.confirming |= checker->confirming;
    run.patient |= checker->patient;
    const gf_trace *trace = gf_worker_run(checker->worker, scenario, &run);
    checker->fresh_runs += run.fresh;
    checker->cut = trace->ending == GF_ENDED_CUT;
    if (trace->ending == GF_ENDED_ERROR)
        checker->failure = gf_strdup(trace->summary);
    return trace;
}

const gf_trace *gf_checker_run(gf_checker *checker, const gf_scenario *scenario, gf_run run)
{
    /* A runner prepares for tracing in its first run, which the later ones must not disturb. */
    gf_run earlier_run = {true, run.confirming, .tracing = run.tracing};
    for (size_t i = 0; i < scenario->before.count; i++) {
        gf_scenario earlier = {0};
        gf_error ignored;
        bool known = gf_scenario_decode(scenario->before.items[i].compact, &earlier, &ignored);
        gf_scenario_fit(&earlier, checker->facts->policy);
        for (unsigned left = scenario->before.items[i].times; known && left > 0; left--) {
            run_one(checker, &earlier, earlier_run);
            earlier_run = (gf_run){.confirming = run.confirming};
            run.fresh = false;
        }
        gf_scenario_clear(&earlier);
    }
    return run_one(checker, scenario, run);
}

void gf_checker_judge(gf_checker *checker, const gf_scenario *scenario, const gf_trace *trace,
                      const gf_judgement *judgement)
{
    checker->gap = trace->overflowed ? "not all that its steps did could be recorded" : NULL;
    if (trace->ending == GF_ENDED_CUT || trace->ending == GF_ENDED_ERROR ||
        scenario->steps.count == 0)
        return;
    gf_judge(checker->facts->policy, scenario, trace, judgement);
    gf_judge_alarms(checker->facts->module, scenario, trace, judgement->verdict);
    gf_judge_solo(checker, scenario, trace, judgement);
    if (checker->past == NULL)
        return;
    gf_past_subtract(checker->past, checker, scenario, judgement->verdict);
    checker->cut |= checker->past->checker != NULL && checker->past->checker->cut;
}

static gf_verdict verdict_of(gf_checker *checker, const gf_scenario *scenario, gf_run run)
{
    gf_verdict verdict = {0};
    const gf_trace *trace = gf_checker_run(checker, scenario, run);
    gf_checker_judge(checker, scenario, trace, &(gf_judgement){.verdict = &verdict});
    return verdict;
}

gf_verdict gf_checker_retry(gf_checker *checker, const gf_scenario *scenario, bool confirming)
{
    return verdict_of(checker, scenario, (gf_run){true, .confirming = confirming});
}

gf_verdict gf_checker_verdict(gf_checker *checker, const gf_scenario *scenario)
{
    if (checker->verdicts == NULL)
        checker->verdicts = json_object();
    if (json_object_size(checker->verdicts) >= MOST_REMEMBERED)
        json_object_clear(checker->verdicts);

    gf_verdict verdict = {0};
    gf_digest digest = gf_scenario_digest(scenario);
    const json_t *known = json_object_get(checker->verdicts, digest.text);
    for (size_t at = 0; at < json_string_length(known); at += sizeof(gf_violation)) {
        gf_violation violation;
        memcpy(&violation, json_string_value(known) + at, sizeof violation);
        GF_PUSH(&verdict, violation);
    }
    if (known != NULL || scenario->steps.count == 0 ||
        (checker->past != NULL && !gf_past_may_know(checker->past, scenario)))
        return verdict;

    verdict =
        verdict_of(checker, scenario, (gf_run){true, .tentative = scenario->before.count == 0});
    if (gf_checker_is_open(checker))
        json_object_set_new(checker->verdicts, digest.text,
                            json_stringn_nocheck(verdict.count ? (const char *)verdict.items : "",
                                                 verdict.count * sizeof(gf_violation)));
    return verdict;
}
