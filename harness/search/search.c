#include "harness/search/progress.h"
#include "harness/triage/repeat.h"

#include <string.h>

/* A fork costs a C target some hundred scenarios, and a Python target some ten. */
enum { NATIVE_BATCH = 2048, PYTHON_BATCH = 256 };

/* The most of the time that suspects of a symptom with a finding may take: those that look new,
 * and those that do not. Then the same for asking the earlier commit.
 */
static const double new_share = 0.5, repeat_share = 0.05, past_share = 0.3;

void gf_search_fail(gf_search *search, const char *message)
{
    if (!search->progress->failed)
        gf_triage_say(search->progress->triage, "fatal", gf_strdup(message));
    search->progress->failed = true;
}

static bool is_stopped(const gf_search_progress *progress)
{
    return progress->failed || progress->triage->done || *progress->interrupted;
}

static void follow_postponed(gf_search *search);

bool gf_search_is_over(gf_search *search)
{
    const gf_search_progress *progress = search->progress;
    bool spent = (progress->runs > 0 && search->tally->scenarios >= progress->runs) ||
                 (progress->deadline > 0 && gf_clock_now() >= progress->deadline);
    /* Here, since an engine may never return. The triage saves those that it has no time for. */
    while (spent && !is_stopped(progress) && progress->suspects.postponed.count > 0)
        follow_postponed(search);
    return spent || is_stopped(progress);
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
    gf_search_progress *progress = search->progress;
    size_t most = search->facts->module ? NATIVE_BATCH : PYTHON_BATCH;
    bool alone = gf_scenario_reads_settings(scenario) || gf_scenario_has_fixed_name(scenario);
    run.fresh |= alone || progress->disturbed || progress->batch.ends.count % most == 0;
    /* A runner's clocks never go back, and must not drift to where dates overflow. */
    run.fresh |= progress->batch.seconds + gf_scenario_seconds(scenario) > GF_WAITED_MAX;
    if (run.fresh)
        gf_batch_empty(&progress->batch);
    gf_batch_add(&progress->batch, scenario);

    double started = run.fresh ? gf_clock_now() : 0;
    progress->checker->deadline = progress->triage->shrink_deadline;
    progress->checker->cut = false;
    const gf_trace *trace = gf_checker_run(progress->checker, scenario, run);
    progress->disturbed = alone || trace->ending != GF_ENDED_WELL;
    search->tally->resets += run.fresh;
    search->tally->reset_seconds += run.fresh ? gf_clock_now() - started : 0;
    search->tally->scenarios += trace->ending != GF_ENDED_CUT;
    for (size_t i = 0; i < trace->event_count; i++)
        search->tally->requests += trace->events[i].kind == GF_EVENT_SENT;
    if (progress->reached != NULL)
        note_coverage(progress->reached, trace);
    return trace;
}

/* With --runs the clock must decide nothing. */
static bool has_time(const gf_search *search, double share)
{
    const gf_search_progress *progress = search->progress;
    return progress->deadline == 0 ||
           search->tally->triage_seconds < (gf_clock_now() - progress->started) * share;
}

static void follow_up(gf_search *search, struct gf_suspect_kind *kind, const gf_suspect *suspect)
{
    gf_search_progress *progress = search->progress;
    double started = gf_clock_now();
    size_t before = progress->triage->reported.count;
    gf_triage_follow(progress->triage, suspect);
    gf_suspects_defer(kind, progress->triage->reported.count > before);
    search->tally->triage_seconds += gf_clock_now() - started;
    progress->disturbed = true;
}

/* When its kind is due again it is shrunk all the same: one shape may have two causes. */
static bool dismiss(gf_search *search, struct gf_suspect_kind *kind, const gf_scenario *scenario,
                    const gf_violation *violation)
{
    gf_search_progress *progress = search->progress;
    double started = gf_clock_now();
    uint64_t fresh_runs = progress->checker->fresh_runs;
    bool repeat = kind->due == 0 && !kind->waiting &&
                  gf_is_repeat(progress->triage, progress->checker,
                               &(gf_failure){search->facts->policy, scenario, violation});
    if (repeat)
        gf_suspects_defer(kind, false);
    search->tally->triage_seconds += gf_clock_now() - started;
    progress->disturbed |= progress->checker->fresh_runs != fresh_runs;
    return repeat;
}

static void consider(gf_search *search, const gf_scenario *scenario, const gf_violation *violation)
{
    gf_search_progress *progress = search->progress;
    struct gf_suspect_kind *kind =
        gf_suspects_note(&progress->suspects, search->facts->policy, scenario, violation);
    if (kind->seen < kind->due || dismiss(search, kind, scenario, violation))
        return;
    bool urgent = !gf_found_sighting(progress->triage->found, violation)->found;
    if (urgent || has_time(search, kind->due > 0 ? repeat_share : new_share))
        follow_up(search, kind,
                  &(gf_suspect){progress->checker, scenario, *violation, &progress->batch,
                                .novel = kind->due == 0});
    else if (kind->due == 0)
        gf_suspects_postpone(&progress->suspects, kind, scenario, violation, &progress->batch);
}

static void follow_postponed(gf_search *search)
{
    gf_search_progress *progress = search->progress;
    gf_postponed next = gf_suspects_recall(&progress->suspects);
    if (next.kind->due == 0 && !dismiss(search, next.kind, &next.scenario, &next.violation))
        follow_up(search, next.kind,
                  &(gf_suspect){progress->checker, &next.scenario, next.violation, &next.batch,
                                .novel = true});
    gf_postponed_clear(&next);
}

static void catch_up(gf_search *search)
{
    if (search->progress->suspects.postponed.count > 0 && !gf_search_is_over(search) &&
        has_time(search, new_share))
        follow_postponed(search);
}

static void compare(gf_search *search, const gf_scenario *scenario, const gf_verdict *verdict)
{
    gf_search_progress *progress = search->progress;
    double started = gf_clock_now();
    if (progress->triage->comparer == NULL || verdict->count == 0 ||
        (progress->deadline > 0 &&
         progress->past_seconds > (started - progress->started) * past_share))
        return;
    uint64_t fresh_runs = progress->triage->comparer->fresh_runs;
    gf_triage_compare(progress->triage, progress->checker, scenario, verdict);
    progress->disturbed |= progress->triage->comparer->fresh_runs != fresh_runs;
    progress->past_seconds += gf_clock_now() - started;
}

static void pass_on_troubles(gf_search *search)
{
    gf_search_progress *progress = search->progress;
    const char *failure = gf_triage_failure(progress->triage, progress->checker);
    if (failure != NULL)
        gf_search_fail(search, failure);
    gf_triage_warn(progress->triage, progress->checker, &progress->unsteady);
}

bool gf_search_judge(gf_search *search, const gf_scenario *scenario, const gf_trace *trace)
{
    gf_search_progress *progress = search->progress;
    gf_verdict verdict = {0};
    uint64_t fresh_runs = progress->checker->fresh_runs;
    /* Only the variant that can see accesses can see a race. */
    if (search->facts->module && progress->checker == progress->triage->observer)
        gf_checks_add(&search->tally->checks, &gf_rule_data_race,
                      trace->ending == GF_ENDED_WELL && gf_scenario_threads(scenario) > 1);
    memset(search->states, 0, sizeof search->states);
    gf_checker_judge(progress->checker, scenario, trace,
                     &(gf_judgement){&verdict, &search->tally->checks, search->states});
    progress->disturbed |= progress->checker->fresh_runs != fresh_runs;
    compare(search, scenario, &verdict);
    for (size_t i = 0; i < verdict.count && !progress->triage->done; i++)
        if (gf_checker_is_open(progress->checker) || i == 0)
            consider(search, scenario, &verdict.items[i]);
    catch_up(search);
    pass_on_troubles(search);
    bool broke = verdict.count > 0;
    gf_verdict_clear(&verdict);
    return broke;
}
