#include "harness/judge/lab.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/judge/alarms.h"
#include "harness/judge/solo.h"

enum { MOST_REMEMBERED = 8192 };

void gf_lab_clear(gf_lab *lab)
{
    free(lab->failure);
    gf_strings_clear(&lab->unsteady);
    json_decref(lab->verdicts);
    json_decref(lab->readings);
    *lab = (gf_lab){0};
}

bool gf_lab_is_open(const gf_lab *lab)
{
    return !lab->cut && lab->failure == NULL;
}

gf_digest gf_scenario_digest(const gf_scenario *scenario)
{
    gf_text bytes = {0};
    gf_digest digest;
    gf_scenario_encode(scenario, &bytes);
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64,
             gf_hash(GF_HASH_START, bytes.data, bytes.size));
    gf_text_clear(&bytes);
    return digest;
}

const gf_trace *gf_lab_run(gf_lab *lab, const gf_scenario *scenario, gf_run run)
{
    static const gf_trace not_run = {.ending = GF_ENDED_CUT, .summary = "", .detail = ""};
    if (!gf_lab_is_open(lab))
        return &not_run;
    run.deadline = lab->deadline;
    run.confirming |= lab->confirming;
    const gf_trace *trace = gf_worker_run(lab->worker, scenario, &run);
    lab->fresh_runs += run.fresh;
    lab->cut = trace->ending == GF_ENDED_CUT;
    if (trace->ending == GF_ENDED_ERROR)
        lab->failure = gf_strdup(trace->summary);
    return trace;
}

void gf_lab_judge(gf_lab *lab, const gf_scenario *scenario, const gf_trace *trace,
                  const gf_ruling *ruling)
{
    lab->gap = trace->overflowed ? "not all that its steps did could be recorded" : NULL;
    if (trace->ending == GF_ENDED_CUT || trace->ending == GF_ENDED_ERROR ||
        scenario->steps.count == 0)
        return;
    gf_judge(lab->facts->policy, scenario, trace, ruling);
    gf_judge_alarms(lab->facts->module, scenario, trace, ruling->verdict);
    gf_judge_solo(lab, scenario, trace, ruling);
}

gf_verdict gf_lab_verdict(gf_lab *lab, const gf_scenario *scenario)
{
    if (lab->verdicts == NULL)
        lab->verdicts = json_object();
    if (json_object_size(lab->verdicts) >= MOST_REMEMBERED)
        json_object_clear(lab->verdicts);

    gf_verdict verdict = {0};
    gf_digest digest = gf_scenario_digest(scenario);
    const json_t *known = json_object_get(lab->verdicts, digest.text);
    for (size_t at = 0; at < json_string_length(known); at += sizeof(gf_violation)) {
        gf_violation violation;
        memcpy(&violation, json_string_value(known) + at, sizeof violation);
        GF_PUSH(&verdict, violation);
    }
    if (known != NULL || scenario->steps.count == 0)
        return verdict;

    const gf_trace *trace = gf_lab_run(lab, scenario, (gf_run){.fresh = true});
    gf_lab_judge(lab, scenario, trace, &(gf_ruling){.verdict = &verdict});
    if (gf_lab_is_open(lab))
        json_object_set_new(lab->verdicts, digest.text,
                            json_stringn_nocheck(verdict.count ? (const char *)verdict.items : "",
                                                 verdict.count * sizeof(gf_violation)));
    return verdict;
}
