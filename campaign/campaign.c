#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/scratch.h"
#include "campaign/state.h"
#include "harness/driver/contain/contain.h"
#include "harness/triage/control.h"

static const gf_phase phases[] = {
    {"baseline", GF_PHASE_BASELINE, GF_VARIANT_FUZZ, 0},
    {"earlier", GF_PHASE_EARLIER, GF_VARIANT_FUZZ, 0},
    {"replay", GF_PHASE_REPLAY, GF_VARIANT_FUZZ, 0},
    {"fuzz", GF_PHASE_FUZZ, GF_VARIANT_FUZZ, 0.65},
    {"race", GF_PHASE_RACE, GF_VARIANT_RACE, 0.35},
    {"edges", GF_PHASE_EDGES, GF_VARIANT_FUZZ, 0.3},
};

/* For naming unreached lines and ending the workers: at most this long, or this share. */
static const double closing_seconds = 0.5, closing_share = 0.05;
/* With the usual limit on a step, this comes to the longer one that confirms a hang. */
static const double warm_up_seconds = 3.5;

static bool open_job(gf_campaign *campaign, unsigned number, gf_error *error)
{
    static const char *const variants[GF_VARIANTS] = {"fuzz", "race"};
    const gf_plan *plan = campaign->plan;
    gf_job *job = &campaign->jobs[number];
    for (unsigned i = 0; i < GF_VARIANTS; i++) {
        job->plans[i] = (gf_worker_plan){
            .home = plan->home,
            .target = plan->target,
            .python = plan->python,
            .variant = variants[i],
            .slot = number,
            .watch = plan->watch,
            .allow = plan->allow,
            .deadline = plan->deadline,
            .interrupted = plan->interrupted,
            .copy = plan->comparing ? plan->comparison.copy : NULL,
            .repository = plan->comparison.repository,
            .verbose = plan->verbose,
            .step_seconds = plan->step_seconds,
            .warm_up_seconds = campaign->warm_up_seconds,
        };
        bool shared = i > 0 && !gf_worker_can(job->workers[0], GF_DRIVER_VARIANTS);
        job->workers[i] = shared ? job->workers[0] : gf_worker_open(&job->plans[i], error);
        if (job->workers[i] == NULL)
            return false;
    }
    job->scratch = gf_scratch_make(error);
    return job->scratch != NULL;
}

static bool open_past(const gf_campaign *campaign, gf_job *job, gf_error *error)
{
    const gf_comparison *comparison = &campaign->plan->comparison;
    if (comparison->target == NULL || !gf_phase_searches(campaign->plan->phases))
        return true;
    job->past_plan = job->plans[GF_VARIANT_RACE];
    job->past_plan.target = comparison->target;
    job->past_plan.copy = comparison->copy;
    job->past = gf_worker_open(&job->past_plan, error);
    return job->past != NULL || gf_fail_within(error, "at the earlier commit");
}

static void close_job(gf_job *job)
{
    if (job->workers[GF_VARIANT_RACE] != job->workers[GF_VARIANT_FUZZ])
        gf_worker_close(job->workers[GF_VARIANT_RACE]);
    gf_worker_close(job->workers[GF_VARIANT_FUZZ]);
    gf_worker_close(job->past);
    if (job->scratch != NULL)
        gf_folder_remove(job->scratch);
    free(job->scratch);
}

static void pass_on_warnings(const gf_strings *warnings, gf_report *report)
{
    for (size_t i = 0; i < warnings->count; i++)
        gf_strings_add(&report->warnings, warnings->items[i]);
}

static bool try_controls(gf_campaign *campaign, bool *slow, gf_error *error)
{
    gf_worker *const *workers = campaign->jobs[0].workers;
    gf_strings warnings = {0};
    /* While fuzzing, the race variant judges nothing: it only helps to describe a finding. */
    bool both = campaign->plan->phases != GF_PHASE_FUZZ && campaign->facts->policy->concurrent &&
                workers[1] != workers[0],
         ok = true;
    for (unsigned i = 0; ok && i < (both ? GF_VARIANTS : 1); i++) {
        gf_checker checker = {workers[i], gf_worker_facts(workers[i]),
                              .deadline = campaign->plan->deadline};
        ok = gf_controls_pass(&checker, &warnings, error);
        *slow = !ok && checker.waited && gf_checker_is_open(&checker);
        gf_checker_clear(&checker);
    }
    pass_on_warnings(&warnings, campaign->report);
    gf_strings_clear(&warnings);
    return ok;
}

/* A gateway may connect or import on its first call. Every new process then gets time for that. */
static bool run_controls(gf_campaign *campaign, gf_error *error)
{
    bool slow = false;
    if (try_controls(campaign, &slow, error))
        return true;
    campaign->warm_up_seconds = warm_up_seconds;
    for (unsigned i = 0; i < GF_VARIANTS; i++)
        campaign->jobs[0].plans[i].warm_up_seconds = warm_up_seconds;
    if (!slow || !try_controls(campaign, &slow, error))
        return false;
    gf_strings_add(&campaign->report->warnings,
                   "the target's first call is slow, and every new process makes it again; make "
                   "that call when the adapter is loaded");
    return true;
}

static bool map_shared(gf_campaign *campaign, gf_error *error)
{
    size_t head = sizeof(gf_shared_counts) + campaign->job_count * sizeof(gf_tally);
    size_t size = head + campaign->facts->counter_count;
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return gf_fail(error, "cannot map memory for the jobs: %s", strerror(errno));
    campaign->shared = (gf_shared_counts *)memory;
    campaign->shared_size = size;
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
    if (!open_job(campaign, 0, error))
        return false;
    campaign->facts = gf_worker_facts(campaign->jobs[0].workers[GF_VARIANT_FUZZ]);
    gf_contain_gaps(&campaign->report->warnings);
    pass_on_warnings(&campaign->facts->warnings, campaign->report);
    pass_on_warnings(&campaign->facts->policy->warnings, campaign->report);
    gf_campaign_identify(campaign);
    if (!campaign->facts->policy->concurrent && plan->phases == GF_PHASE_RACE)
        return gf_fail(
            error, "%s",
            campaign->facts->policy->holds
                ? "`fuzz` and `check` overlap a server's calls, and there are no other schedules"
                : "the policy says that steps are never \"concurrent\", so there are no schedules "
                  "to explore");
    if (!run_controls(campaign, error))
        return false;
    for (unsigned number = 1; number < campaign->job_count; number++)
        if (!open_job(campaign, number, error))
            return false;
    for (unsigned number = 0; number < campaign->job_count; number++)
        if (!open_past(campaign, &campaign->jobs[number], error))
            return false;
    char *leftovers = gf_format("%s/unshrunk", plan->corpus); /* or every run would add more */
    if (plan->phases & GF_PHASE_FUZZ)
        gf_folder_remove(leftovers);
    free(leftovers);
    return (!gf_phase_searches(plan->phases) || gf_folder_make(campaign->queue, error)) &&
           map_shared(campaign, error);
}

static bool has_phase(const gf_campaign *campaign, size_t index)
{
    const gf_comparison *with = &campaign->plan->comparison;
    unsigned wanted = campaign->plan->phases;

    if (gf_phase_searches(wanted))
        wanted |= (json_array_size(with->passed) > 0 ? GF_PHASE_BASELINE : 0) |
                  (with->target != NULL ? GF_PHASE_EARLIER | GF_PHASE_EDGES : 0) |
                  (with->records ? GF_PHASE_EDGES : 0);
    if (!campaign->facts->policy->concurrent)
        wanted &= ~(unsigned)GF_PHASE_RACE;
    return (wanted & phases[index].bit) != 0;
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
    gf_campaign campaign = {
        .plan = plan,
        .report = report,
        .job_count = gf_phase_searches(plan->phases) && plan->jobs > 1 ? plan->jobs : 1,
        .queue = gf_format("%s/queue", plan->corpus),
        .phases = json_array(),
        .replayed = json_array(),
        .timeline = json_array(),
        .passed = json_array(),
        .started = gf_clock_now(),
    };
    campaign.jobs = gf_alloc(campaign.job_count, sizeof *campaign.jobs);
    gf_error error;
    if (prepare(&campaign, &error)) {
        for (size_t i = 0; i < GF_COUNT(phases) && !campaign.stopped && !*plan->interrupted; i++)
            if (has_phase(&campaign, i))
                gf_campaign_phase(&campaign, &phases[i], deadline_of(&campaign, i));
        gf_campaign_account(&campaign);
        munmap(campaign.shared, campaign.shared_size);
    } else if (!*plan->interrupted) {
        gf_strings_add(&report->errors, error.message);
    }

    for (unsigned number = 0; number < campaign.job_count; number++)
        close_job(&campaign.jobs[number]);
    free(campaign.jobs);
    free(campaign.queue);
    free(campaign.replay_before);
    free(campaign.replay_after);
    json_decref(campaign.about);
    json_decref(campaign.phases);
    json_decref(campaign.replayed);
    json_decref(campaign.timeline);
    json_decref(campaign.passed);
}
