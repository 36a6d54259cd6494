#include "harness/triage/batch.h"

#include <stdlib.h>

/* The one that left something behind is most often among the last few. */
enum { NEAR = 4, TAIL = 24 };

void gf_batch_add(gf_batch *batch, const gf_scenario *scenario)
{
    gf_scenario_encode(scenario, &batch->bytes);
    GF_PUSH(&batch->ends, batch->bytes.size);
    batch->seconds += gf_scenario_seconds(scenario);
}

void gf_batch_empty(gf_batch *batch)
{
    batch->bytes.size = batch->ends.count = batch->seconds = 0;
}

void gf_batch_clear(gf_batch *batch)
{
    gf_text_clear(&batch->bytes);
    free(batch->ends.items);
    *batch = (gf_batch){0};
}

static gf_bytes bytes_at(const gf_batch *batch, size_t index)
{
    size_t start = index > 0 ? batch->ends.items[index - 1] : 0;
    return (gf_bytes){batch->bytes.data + start, batch->ends.items[index] - start};
}

static gf_scenario scenario_at(const gf_batch *batch, size_t index)
{
    gf_scenario scenario = {0};
    gf_error ignored;
    if (!gf_scenario_decode(bytes_at(batch, index), &scenario, &ignored))
        gf_scenario_clear(&scenario);
    return scenario;
}

gf_batch gf_batch_copy(const gf_batch *batch)
{
    gf_batch copy = {.seconds = batch->seconds};
    gf_text_append(&copy.bytes, gf_text_bytes(&batch->bytes).data, batch->bytes.size);
    for (size_t i = 0; i < batch->ends.count; i++)
        GF_PUSH(&copy.ends, batch->ends.items[i]);
    return copy;
}

/* Puts the steps of `earlier` first, as sessions of their own that then end. If it is too long, it
 * loses all but its last few. */
static bool prepend(gf_scenario *scenario, gf_scenario *earlier)
{
    if (scenario->steps.count + earlier->steps.count + GF_SESSIONS_MAX > GF_STEPS_MAX)
        while (earlier->steps.count > TAIL)
            gf_scenario_remove(earlier, 0);
    unsigned taken = (unsigned)__builtin_popcount(gf_scenario_sessions(scenario));
    unsigned added = 32 - (unsigned)__builtin_clz(gf_scenario_sessions(earlier) | 1);
    if (taken + added > GF_SESSIONS_MAX ||
        scenario->steps.count + earlier->steps.count + added > GF_STEPS_MAX)
        return false;
    unsigned threads[GF_SESSIONS_MAX] = {0};
    for (size_t i = 0; i < earlier->steps.count; i++) {
        gf_step step = earlier->steps.items[i];
        threads[step.session] = step.thread;
        step.session += taken;
        gf_scenario_insert(scenario, i, &step);
    }
    for (unsigned i = 0; i < added; i++)
        gf_scenario_insert(scenario, earlier->steps.count + i,
                           &(gf_step){&gf_step_close, taken + i, .thread = threads[i]});
    return true;
}

/* With the scenarios from `start` to `end` before it, as many of the last of them as fit. */
static bool try_with(const gf_batch *batch, gf_case *subject, size_t start, size_t end)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    for (bool room = true; room && end-- > start;) {
        gf_scenario earlier = scenario_at(batch, end);
        room = prepend(&candidate, &earlier);
        gf_scenario_clear(&earlier);
    }
    return gf_case_try(subject, &candidate);
}

static bool fails_after(const gf_batch *batch, gf_case *subject, size_t start)
{
    gf_verdict verdict = {0};
    for (size_t i = start; i < batch->ends.count; i++) {
        gf_scenario scenario = scenario_at(batch, i);
        const gf_trace *trace =
            gf_checker_run(subject->checker, &scenario, (gf_run){.fresh = i == start});
        if (i + 1 == batch->ends.count)
            gf_checker_judge(subject->checker, &scenario, trace,
                             &(gf_judgement){.verdict = &verdict});
        gf_scenario_clear(&scenario);
    }
    bool failed = gf_verdict_match(&verdict, &subject->violation) != NULL;
    gf_verdict_clear(&verdict);
    return failed;
}

/* With the scenarios from `start` on as its history. */
static bool try_after(const gf_batch *batch, gf_case *subject, size_t start)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    for (size_t i = start; i + 1 < batch->ends.count; i++)
        gf_scenario_add_earlier(&candidate, bytes_at(batch, i), 1);
    return gf_case_try(subject, &candidate);
}

/* One step that stands for all of its type from `start` on, taken by as many newcomers. */
static gf_scenario summary_of(const gf_batch *batch, size_t start, const gf_step_type *type)
{
    gf_scenario summary = {0};
    size_t times = 0;
    for (size_t i = start; i + 1 < batch->ends.count; i++) {
        gf_scenario earlier = scenario_at(batch, i);
        for (const gf_step *step = earlier.steps.items; step < GF_END(&earlier.steps); step++) {
            times += step->type == type ? 1 + step->repeat.times : 0;
            if (step->type == type && summary.steps.count == 0)
                gf_scenario_insert(&summary, 0, &(gf_step){type, .grant.kind = GF_GRANT_LIST});
        }
        gf_scenario_clear(&earlier);
    }
    if (times > 0)
        summary.steps.items[0].repeat = (gf_repeat){
            times < GF_REPEATS_MAX ? (unsigned)times : GF_REPEATS_MAX, GF_FRESH_SESSIONS};
    return summary;
}

/* Often only the number of earlier steps matters, as when they fill a cache. The case goes before
 * them too, since it may be its own entry that they evict. */
static bool try_counted(const gf_batch *batch, gf_case *subject, size_t start)
{
    bool failed = false;
    for (const gf_step_type *const *type = gf_case_policy(subject)->steps; *type && !failed;
         type++) {
        gf_scenario summary = summary_of(batch, start, *type),
                    own = gf_scenario_copy(&subject->scenario), candidate = gf_scenario_copy(&own);
        if (summary.steps.count > 0 && (*type)->traits & GF_STEP_REPEATS &&
            prepend(&candidate, &summary) && prepend(&candidate, &own))
            failed = gf_case_try(subject, &candidate);
        else
            gf_scenario_clear(&candidate);
        gf_scenario_clear(&summary);
        gf_scenario_clear(&own);
    }
    return failed;
}

bool gf_batch_absorb(const gf_batch *batch, gf_case *subject)
{
    if (batch->ends.count < 2)
        return false;
    size_t last = batch->ends.count - 1;
    for (size_t count = 1; count <= NEAR; count *= 2)
        if (try_with(batch, subject, last > count ? last - count : 0, last))
            return true;
    if (!fails_after(batch, subject, 0))
        return false;
    size_t failing = 0, passing = last;
    while (passing - failing > 1) {
        size_t middle = (failing + passing) / 2;
        *(fails_after(batch, subject, middle) ? &failing : &passing) = middle;
    }
    return try_with(batch, subject, failing, failing + 1) ||
           try_with(batch, subject, failing, last) || try_counted(batch, subject, failing) ||
           try_after(batch, subject, failing);
}
