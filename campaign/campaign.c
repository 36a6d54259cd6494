#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "campaign/state.h"
#include "harness/judge/control.h"

static const gf_phase phases[] = {
    {"replay", GF_PHASE_REPLAY, GF_VARIANT_FUZZ, 0},
    {"fuzz", GF_PHASE_FUZZ, GF_VARIANT_FUZZ, 0.65},
    {"race", GF_PHASE_RACE, GF_VARIANT_RACE, 0.35},
};

/* For naming unreached lines and ending the workers: at most this long, or this share. */
static const double closing_seconds = 0.5, closing_share = 0.05;

static bool open_slot(gf_campaign *campaign, unsigned job, gf_error *error)
{
    static const char *const variants[GF_VARIANTS] = {"fuzz", "race"};
    const gf_plan *plan = campaign->plan;
    gf_slot *slot = &campaign->slots[job];
    for (unsigned i = 0; i < GF_VARIANTS; i++) {
        slot->plans[i] = (gf_worker_plan){
            .home = plan->home,
            .target = plan->target,
            .python = plan->python,
            .variant = variants[i],
            .slot = job,
            .watch = plan->watch,
            .allow = plan->allow,
            .deadline = plan->deadline,
            .interrupted = plan->interrupted,
        };
        bool python = i > 0 && gf_worker_facts(slot->workers[0])->module == NULL;
        slot->workers[i] = python ? slot->workers[0] : gf_worker_open(&slot->plans[i], error);
        if (slot->workers[i] == NULL)
            return false;
    }
    slot->scratch = gf_scratch_make(error);
    return slot->scratch != NULL;
}

static void close_slot(gf_slot *slot)
{
    if (slot->workers[GF_VARIANT_RACE] != slot->workers[GF_VARIANT_FUZZ])
        gf_worker_close(slot->workers[GF_VARIANT_RACE]);
    gf_worker_close(slot->workers[GF_VARIANT_FUZZ]);
    if (slot->scratch != NULL)
        gf_folder_remove(slot->scratch);
    free(slot->scratch);
}

static void pass_on_warnings(const gf_strings *warnings, gf_report *report)
{
    for (size_t i = 0; i < warnings->count; i++)
        gf_strings_add(&report->warnings, warnings->items[i]);
}

static bool run_controls(gf_campaign *campaign, gf_error *error)
{
    gf_worker *const *workers = campaign->slots[0].workers;
    gf_strings warnings = {0};
    /* While fuzzing, the race variant judges nothing: it only helps to describe a finding. */
    bool both = campaign->plan->phases != GF_PHASE_FUZZ && campaign->facts->policy->concurrent &&
                workers[1] != workers[0],
         ok = true;
    for (unsigned i = 0; ok && i < (both ? GF_VARIANTS : 1); i++) {
        gf_lab lab = {workers[i], gf_worker_facts(workers[i]),
                      .deadline = campaign->plan->deadline};
        ok = gf_controls_pass(&lab, &warnings, error);
        gf_lab_clear(&lab);
    }
    pass_on_warnings(&warnings, campaign->report);
    gf_strings_clear(&warnings);
    return ok;
}

static bool map_board(gf_campaign *campaign, gf_error *error)
{
    size_t head = sizeof(gf_board) + campaign->jobs * sizeof(gf_tally);
    size_t size = head + campaign->facts->counter_count;
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return gf_fail(error, "cannot map memory for the jobs: %s", strerror(errno));
    campaign->board = (gf_board *)memory;
    campaign->board_size = size;
    campaign->reached = memory + head;
    return true;
}

static bool prepare(gf_campaign *campaign, gf_error *error)
{
    const gf_plan *plan = campaign->plan;
    if (plan->phases & GF_PHASE_FUZZ) {
        campaign->engine = gf_engine_find(plan->engine ? plan->engine : "libfuzzer", error);
        if (campaign->engine == NULL)
            return false;
    }
    if (!open_slot(campaign, 0, error))
        return false;
    campaign->facts = gf_worker_facts(campaign->slots[0].workers[GF_VARIANT_FUZZ]);
    gf_contain_gaps(&campaign->report->warnings);
    pass_on_warnings(&campaign->facts->warnings, campaign->report);
    pass_on_warnings(&campaign->facts->policy->warnings, campaign->report);
    gf_campaign_identify(campaign);
    if (!campaign->facts->policy->concurrent && plan->phases == GF_PHASE_RACE)
        return gf_fail(error, "the policy says that steps are never \"concurrent\", so there are "
                              "no schedules to explore");
    if (!run_controls(campaign, error))
        return false;
    for (unsigned job = 1; job < campaign->jobs; job++)
        if (!open_slot(campaign, job, error))
            return false;
    char *leftovers = gf_format("%s/unshrunk", plan->corpus); /* or every run would add more */
    if (plan->phases & GF_PHASE_FUZZ)
        gf_folder_remove(leftovers);
    free(leftovers);
    bool searches = plan->phases & (GF_PHASE_FUZZ | GF_PHASE_RACE);
    return (!searches || gf_folder_make(campaign->queue, error)) && map_board(campaign, error);
}

static bool has_phase(const gf_campaign *campaign, size_t index)
{
    return campaign->plan->phases & phases[index].bit &&
           (phases[index].bit != GF_PHASE_RACE || campaign->facts->policy->concurrent);
}

static double deadline_of(const gf_campaign *campaign, size_t index)
{
    const gf_plan *plan = campaign->plan;
    double weights = 0, now = gf_clock_now();
    double closing = (plan->deadline - campaign->started) * closing_share;
    double end = plan->deadline - (closing < closing_seconds ? closing : closing_seconds);
    for (size_t i = index; i < GF_COUNT(phases); i++)
        weights += has_phase(campaign, i) ? phases[i].weight : 0;
    if (plan->deadline == 0)
        return 0;
    return phases[index].weight == 0 ? end : now + (end - now) * phases[index].weight / weights;
}

void gf_campaign_run(const gf_plan *plan, gf_report *report)
{
    bool searches = plan->phases & (GF_PHASE_FUZZ | GF_PHASE_RACE);
    gf_campaign campaign = {
        .plan = plan,
        .report = report,
        .jobs = searches && plan->jobs > 1 ? plan->jobs : 1,
        .queue = gf_format("%s/queue", plan->corpus),
        .phases = json_array(),
        .replayed = json_array(),
        .timeline = json_array(),
        .started = gf_clock_now(),
    };
    campaign.slots = gf_alloc(campaign.jobs, sizeof *campaign.slots);
    gf_error error;
    if (prepare(&campaign, &error)) {
        for (size_t i = 0; i < GF_COUNT(phases) && !campaign.stopped && !*plan->interrupted; i++)
            if (has_phase(&campaign, i))
                gf_campaign_phase(&campaign, &phases[i], deadline_of(&campaign, i));
        gf_campaign_account(&campaign);
        munmap(campaign.board, campaign.board_size);
    } else if (!*plan->interrupted) {
        gf_strings_add(&report->errors, error.message);
    }

    for (unsigned job = 0; job < campaign.jobs; job++)
        close_slot(&campaign.slots[job]);
    free(campaign.slots);
    free(campaign.queue);
    free(campaign.replay_before);
    free(campaign.replay_after);
    json_decref(campaign.about);
    json_decref(campaign.phases);
    json_decref(campaign.replayed);
    json_decref(campaign.timeline);
}
