#include "harness/triage/pursuit.h"

#include <string.h>

/* A fork costs a C target some hundred scenarios, and a Python target some ten. */
enum { NATIVE_BATCH = 2048, PYTHON_BATCH = 256 };

/* The most of the time that suspects of a symptom with a finding may take: those that look new,
 * and those that do not. */
static const double new_share = 0.5, repeat_share = 0.2;

void gf_search_fail(gf_search *search, const char *message)
{
    if (!search->pursuit->failed)
        gf_triage_say(search->pursuit->triage, "fatal", gf_strdup(message));
    search->pursuit->failed = true;
}

static bool is_stopped(const gf_pursuit *pursuit)
{
    return pursuit->failed || pursuit->triage->done || *pursuit->interrupted;
}

static void follow_postponed(gf_search *search);

bool gf_search_is_over(gf_search *search)
{
    const gf_pursuit *pursuit = search->pursuit;
    bool spent = (pursuit->runs > 0 && search->tally->scenarios >= pursuit->runs) ||
                 (pursuit->deadline > 0 && gf_clock_now() >= pursuit->deadline);
    /* Here, since an engine may never return. The triage saves those that it has no time for. */
    while (spent && !is_stopped(pursuit) && pursuit->suspects.postponed.count > 0)
        follow_postponed(search);
    return spent || is_stopped(pursuit);
}

static void note_coverage(uint8_t *reached, const gf_trace *trace)
{
    for (size_t i = 0; i < trace->counter_count; i += sizeof(uint64_t)) {
        size_t size = trace->counter_count - i < 8 ? trace->counter_count - i : 8;
        uint64_t word = 1;
        if (size == sizeof word)
            memcpy(&word, trace->counters + i, sizeof word);
        for (size_t j = i; word != 0 && j < i + size; j++)
            if (trace->counters[j] != 0 && reached[j] == 0)
                reached[j] = 1;
    }
}

const gf_trace *gf_search_run(gf_search *search, const gf_scenario *scenario, gf_run run)
{
    gf_pursuit *pursuit = search->pursuit;
    size_t most = search->facts->module ? NATIVE_BATCH : PYTHON_BATCH;
    bool alone = gf_scenario_count(scenario, GF_STEP_SETTINGS) > 0;
    run.fresh |= alone || pursuit->disturbed || pursuit->batch.ends.count % most == 0;
    if (run.fresh)
        gf_batch_empty(&pursuit->batch);
    gf_batch_add(&pursuit->batch, scenario);

    double started = run.fresh ? gf_clock_now() : 0;
    pursuit->lab->deadline = pursuit->triage->shrink_deadline;
    pursuit->lab->cut = false;
    const gf_trace *trace = gf_lab_run(pursuit->lab, scenario, run);
    pursuit->disturbed = alone || trace->ending != GF_ENDED_WELL;
    search->tally->resets += run.fresh;
    search->tally->reset_seconds += run.fresh ? gf_clock_now() - started : 0;
    search->tally->scenarios += trace->ending != GF_ENDED_CUT;
    for (size_t i = 0; i < trace->event_count; i++)
        search->tally->requests += trace->events[i].kind == GF_EVENT_SENT;
    if (pursuit->reached != NULL)
        note_coverage(pursuit->reached, trace);
    return trace;
}

/* With --runs the clock must decide nothing. */
static bool has_time(const gf_search *search, double share)
{
    const gf_pursuit *pursuit = search->pursuit;
    return pursuit->deadline == 0 ||
           search->tally->triage_seconds < (gf_clock_now() - pursuit->started) * share;
}

static void follow_up(gf_search *search, struct gf_suspect_kind *kind, const gf_suspect *suspect)
{
    gf_pursuit *pursuit = search->pursuit;
    double started = gf_clock_now();
    size_t before = pursuit->triage->reported.count;
    gf_triage_follow(pursuit->triage, suspect);
    gf_suspects_defer(kind, pursuit->triage->reported.count > before);
    search->tally->triage_seconds += gf_clock_now() - started;
    pursuit->disturbed = true;
}

static void consider(gf_search *search, const gf_scenario *scenario, const gf_violation *violation)
{
    gf_pursuit *pursuit = search->pursuit;
    struct gf_suspect_kind *kind =
        gf_suspects_note(&pursuit->suspects, search->facts->policy, scenario, violation);
    if (kind->seen < kind->due)
        return;
    bool urgent = !pursuit->triage->found->symptoms[violation->symptom][violation->transport + 1];
    if (urgent || has_time(search, kind->due > 0 ? repeat_share : new_share))
        follow_up(search, kind,
                  &(gf_suspect){pursuit->lab, scenario, *violation, &pursuit->batch,
                                .novel = kind->due == 0});
    else if (kind->due == 0)
        gf_suspects_postpone(&pursuit->suspects, kind, scenario, violation);
}

static void follow_postponed(gf_search *search)
{
    gf_pursuit *pursuit = search->pursuit;
    gf_postponed next = gf_suspects_recall(&pursuit->suspects);
    if (next.kind->due == 0)
        follow_up(search, next.kind,
                  &(gf_suspect){pursuit->lab, &next.scenario, next.violation, .novel = true});
    gf_scenario_clear(&next.scenario);
}

static void catch_up(gf_search *search)
{
    if (search->pursuit->suspects.postponed.count > 0 && !gf_search_is_over(search) &&
        has_time(search, new_share))
        follow_postponed(search);
}

static void pass_on_troubles(gf_search *search)
{
    gf_pursuit *pursuit = search->pursuit;
    const char *failure = pursuit->lab->failure;
    failure = failure ? failure : pursuit->triage->observer->failure;
    if (failure != NULL)
        gf_search_fail(search, failure);
    gf_triage_warn(pursuit->triage, pursuit->lab, &pursuit->unsteady);
}

bool gf_search_judge(gf_search *search, const gf_scenario *scenario, const gf_trace *trace)
{
    gf_pursuit *pursuit = search->pursuit;
    gf_verdict verdict = {0};
    uint64_t fresh_runs = pursuit->lab->fresh_runs;
    /* Only the variant that can see accesses can see a race. */
    if (search->facts->module && pursuit->lab == pursuit->triage->observer)
        search->tally->checks.counts[GF_DATA_RACE] +=
            trace->ending == GF_ENDED_WELL && gf_scenario_threads(scenario) > 1;
    memset(search->states, 0, sizeof search->states);
    gf_lab_judge(pursuit->lab, scenario, trace,
                 &(gf_ruling){&verdict, &search->tally->checks, search->states});
    pursuit->disturbed |= pursuit->lab->fresh_runs != fresh_runs;
    for (size_t i = 0; i < verdict.count && !pursuit->triage->done; i++)
        if (gf_lab_is_open(pursuit->lab) || i == 0)
            consider(search, scenario, &verdict.items[i]);
    catch_up(search);
    pass_on_troubles(search);
    bool broke = verdict.count > 0;
    gf_verdict_clear(&verdict);
    return broke;
}
