/* A job: one process that runs one phase on one slot's workers. */
#include <stdlib.h>

#include "campaign/state.h"
#include "fuzz/concurrent.h"
#include "harness/search/progress.h"
#include "harness/triage/past.h"
#include "tsan/explore.h"

/* The search stops this long before the deadline, so that its last suspect can still be shrunk
 * and confirmed: at most these seconds, or this share. */
static const double reserve_seconds = 3, reserve_share = 0.1;

static double reserve_before(double deadline)
{
    double reserve = (deadline - gf_clock_now()) * reserve_share;
    if (deadline == 0 || reserve < 0)
        return 0;
    return reserve < reserve_seconds ? reserve : reserve_seconds;
}

static void next_scenario(void *source, gf_scenario *scenario)
{
    gf_concurrent_next(source, scenario);
}

static void explore_schedules(gf_search *search)
{
    gf_random random = {search->seed};
    gf_concurrent_source source = {
        .generator = {search->facts->policy, &random, .constants = &search->facts->constants}};
    gf_concurrent_list(&source, search->queue);
    gf_explore(search, next_scenario, &source);
    gf_concurrent_clear(&source);
}

static void search(gf_campaign *campaign, const gf_phase *phase, unsigned number,
                   gf_checker *checker, gf_triage *triage)
{
    const gf_plan *plan = campaign->plan;
    const gf_job *job = &campaign->jobs[number];
    double reserve = reserve_before(triage->deadline);
    triage->shrink_deadline -= reserve / 2;
    gf_search_progress *progress = gf_alloc(1, sizeof *progress);
    progress->checker = checker;
    progress->triage = triage;
    progress->interrupted = plan->interrupted;
    progress->started = gf_clock_now();
    progress->deadline = triage->deadline - reserve;
    progress->runs = (plan->runs + campaign->job_count - 1) / campaign->job_count;
    progress->reached = checker->worker == job->workers[GF_VARIANT_FUZZ] ? campaign->reached : NULL;
    gf_search search = {
        .worker = checker->worker,
        .facts = checker->facts,
        .home = plan->home,
        .queue = campaign->queue,
        .scratch = job->scratch,
        .seed = gf_hash(plan->seed, &number, sizeof number),
        .job = number,
        .jobs = campaign->job_count,
        .timed = plan->runs == 0,
        .tally = &campaign->shared->tallies[number],
        .progress = progress,
    };
    (phase->bit == GF_PHASE_FUZZ ? campaign->engine->run : explore_schedules)(&search);
    gf_batch_clear(&progress->batch);
    gf_suspects_clear(&progress->suspects);
    free(progress);
}

int gf_campaign_job(gf_campaign *campaign, const gf_phase *phase, unsigned number, int pipe_fd,
                    double deadline)
{
    gf_worker *const *workers = campaign->jobs[number].workers;
    gf_checker own[GF_VARIANTS], *checkers[GF_VARIANTS];
    for (unsigned i = 0; i < GF_VARIANTS; i++) {
        own[i] = (gf_checker){workers[i], gf_worker_facts(workers[i]), .deadline = deadline};
        checkers[i] = workers[i] == workers[0] ? &own[0] : &own[i];
    }
    gf_worker *earlier = phase->bit == GF_PHASE_BASELINE ? NULL : campaign->jobs[number].past;
    gf_checker then = {earlier, .facts = earlier ? gf_worker_facts(earlier) : NULL};
    gf_past past = {earlier ? "at the earlier commit" : GF_AT_BASELINE, earlier ? &then : NULL,
                    .failures = json_object()};
    gf_checker comparer = {workers[0], own[0].facts, .past = &past};
    bool compares = earlier != NULL || phase->bit == GF_PHASE_BASELINE;
    gf_triage triage = {
        .observer = checkers[GF_VARIANT_RACE],
        .corpus = campaign->plan->corpus,
        .replay_before = campaign->replay_before,
        .replay_after = campaign->replay_after,
        .about = campaign->about,
        .pipe_fd = pipe_fd,
        .shrink_deadline = deadline,
        .deadline = deadline,
        .found = &campaign->shared->found,
        .known = &campaign->plan->known,
        .first = campaign->plan->first,
        .settled = json_object(),
        .doubted = json_object(),
        .comparer = compares ? &comparer : NULL,
    };
    const gf_findings *findings = &campaign->report->findings;
    for (size_t i = 0; i < findings->count; i++)
        gf_strings_add(&triage.reported, findings->items[i]->fingerprint);

    gf_tally *tally = &campaign->shared->tallies[number];
    if (phase->bit == GF_PHASE_REPLAY)
        gf_campaign_replay(campaign, checkers, &triage, tally);
    else if (phase->bit & (GF_PHASE_BASELINE | GF_PHASE_EARLIER))
        gf_campaign_recheck(campaign, checkers[0], &triage, tally);
    else if (phase->bit == GF_PHASE_EDGES)
        gf_campaign_edges(campaign, checkers[0], &triage, tally);
    else
        search(campaign, phase, number, checkers[phase->variant], &triage);
    gf_triage_clear(&triage);
    gf_checker_clear(&comparer);
    gf_checker_clear(&then);
    json_decref(past.failures);
    for (unsigned i = 0; i < GF_VARIANTS; i++)
        gf_checker_clear(&own[i]);
    return 0;
}
