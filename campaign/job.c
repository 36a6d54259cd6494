/* A job: one process that runs one phase on one slot's workers. */
#include <stdlib.h>

#include "campaign/state.h"
#include "harness/triage/pursuit.h"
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

static void search(gf_campaign *campaign, const gf_phase *phase, unsigned job, gf_lab *lab,
                   gf_triage *triage)
{
    const gf_plan *plan = campaign->plan;
    const gf_slot *slot = &campaign->slots[job];
    double reserve = reserve_before(triage->deadline);
    triage->shrink_deadline -= reserve / 2;
    gf_pursuit *pursuit = gf_alloc(1, sizeof *pursuit);
    pursuit->lab = lab;
    pursuit->triage = triage;
    pursuit->interrupted = plan->interrupted;
    pursuit->started = gf_clock_now();
    pursuit->deadline = triage->deadline - reserve;
    pursuit->runs = (plan->runs + campaign->jobs - 1) / campaign->jobs;
    pursuit->reached = lab->worker == slot->workers[GF_VARIANT_FUZZ] ? campaign->reached : NULL;
    gf_search search = {
        .worker = lab->worker,
        .facts = lab->facts,
        .home = plan->home,
        .queue = campaign->queue,
        .scratch = slot->scratch,
        .seed = gf_hash(plan->seed, &job, sizeof job),
        .job = job,
        .jobs = campaign->jobs,
        .tally = &campaign->board->tallies[job],
        .pursuit = pursuit,
    };
    (phase->bit == GF_PHASE_FUZZ ? campaign->engine->run : gf_explore)(&search);
    gf_batch_clear(&pursuit->batch);
    gf_suspects_clear(&pursuit->suspects);
    free(pursuit);
}

int gf_campaign_job(gf_campaign *campaign, const gf_phase *phase, unsigned job, int outlet,
                    double deadline)
{
    gf_worker *const *workers = campaign->slots[job].workers;
    gf_lab own[GF_VARIANTS], *labs[GF_VARIANTS];
    for (unsigned i = 0; i < GF_VARIANTS; i++) {
        own[i] = (gf_lab){workers[i], gf_worker_facts(workers[i]), .deadline = deadline};
        labs[i] = workers[i] == workers[0] ? &own[0] : &own[i];
    }
    gf_triage triage = {
        .observer = labs[GF_VARIANT_RACE],
        .corpus = campaign->plan->corpus,
        .replay_before = campaign->replay_before,
        .replay_after = campaign->replay_after,
        .about = campaign->about,
        .outlet = outlet,
        .shrink_deadline = deadline,
        .deadline = deadline,
        .found = &campaign->board->found,
        .known = campaign->plan->first ? &campaign->plan->known : NULL,
    };
    const gf_findings *findings = &campaign->report->findings;
    for (size_t i = 0; i < findings->count; i++)
        gf_strings_add(&triage.reported, findings->items[i]->fingerprint);

    if (phase->bit == GF_PHASE_REPLAY)
        gf_campaign_replay(campaign, labs, &triage, &campaign->board->tallies[job]);
    else
        search(campaign, phase, job, labs[phase->variant], &triage);
    gf_triage_clear(&triage);
    for (unsigned i = 0; i < GF_VARIANTS; i++)
        gf_lab_clear(&own[i]);
    return 0;
}
