/* The command's side of a phase: it starts the jobs, listens to them, and sees that they end. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/family.h"
#include "campaign/state.h"

enum { TICK_MS = 100, TIMELINE_POINTS = 600 };

/* How long a job may take to end once it should. */
static const double grace_seconds = 5;

static void fail(gf_campaign *campaign, const char *what, const char *why)
{
    char *message = gf_format("%s: %s", what, why);
    gf_strings_add(&campaign->report->errors, message);
    free(message);
    campaign->stopped = true;
}

static void start_job(gf_campaign *campaign, const gf_phase *phase, unsigned number,
                      double deadline)
{
    gf_job *job = &campaign->jobs[number];
    pid_t command = getpid();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(campaign, "cannot start a job", strerror(errno));
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        _exit(getppid() == command ? gf_campaign_job(campaign, phase, number, ends[1], deadline)
                                   : 1);
    }
    if (pid < 0)
        fail(campaign, "cannot start a job", strerror(errno));
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    job->pid = pid > 0 ? pid : 0;
    job->channel = pid > 0 ? ends[0] : -1;
}

static void take_finding(gf_campaign *campaign, const json_t *value)
{
    gf_finding *finding = gf_finding_from_json(value);
    if (finding == NULL)
        return fail(campaign, "a finding was lost", "its job sent it damaged");
    campaign->stopped |=
        campaign->plan->first && gf_finding_is_new(finding, &campaign->plan->known);
    gf_findings_add(&campaign->report->findings, finding);
}

static void take_message(gf_campaign *campaign, const json_t *message)
{
    gf_report *report = campaign->report;
    gf_finding *doubt = gf_finding_from_json(json_object_get(message, "unconfirmed"));
    if (doubt != NULL)
        gf_findings_add(&report->unconfirmed, doubt);
    if (json_object_get(message, "finding") != NULL)
        take_finding(campaign, json_object_get(message, "finding"));
    json_array_append(campaign->passed, json_object_get(message, "passed"));
    if (gf_json_get(message, "unchecked") != NULL)
        gf_strings_add(&report->unchecked, gf_json_get(message, "unchecked"));
    if (json_object_get(message, "replayed") != NULL)
        json_array_append(campaign->replayed, json_object_get(message, "replayed"));
    if (gf_json_get(message, "unshrunk") != NULL)
        gf_strings_add(&campaign->unshrunk, gf_json_get(message, "unshrunk"));
    if (gf_json_get(message, "warning") != NULL)
        gf_strings_add(&report->warnings, gf_json_get(message, "warning"));
    if (gf_json_get(message, "error") != NULL)
        gf_strings_add(&report->errors, gf_json_get(message, "error"));
    if (gf_json_get(message, "fatal") != NULL) {
        gf_strings_add(&report->errors, gf_json_get(message, "fatal"));
        campaign->stopped = true;
    }
}

/* False at the end of the channel. */
static bool listen_to(gf_campaign *campaign, gf_job *job)
{
    char chunk[1 << 14];
    ssize_t size = read(job->channel, chunk, sizeof chunk);
    if (size <= 0)
        return size < 0 && errno == EINTR;
    gf_text *heard = &job->heard;
    gf_text_append(heard, chunk, (size_t)size);
    for (char *end; (end = memchr(heard->data, '\n', heard->size)) != NULL;) {
        json_t *message = json_loadb(heard->data, (size_t)(end - heard->data), 0, NULL);
        if (json_object_size(message) == 0)
            fail(campaign, "a job's message was lost", "it came damaged");
        take_message(campaign, message);
        json_decref(message);
        heard->size -= (size_t)(end + 1 - heard->data);
        memmove(heard->data, end + 1, heard->size);
    }
    return true;
}

static void end_job(gf_campaign *campaign, gf_job *job, bool by_force)
{
    int status = 0;
    if (by_force) {
        gf_family_end(job->pid);
        fail(campaign, "a job had to be killed", "it did not end in time");
    } else if (TEMP_FAILURE_RETRY(waitpid(job->pid, &status, 0)) > 0 && status != 0) {
        char *why = WIFSIGNALED(status) ? gf_strdup(strsignal(WTERMSIG(status)))
                                        : gf_format("exit status %d", WEXITSTATUS(status));
        fail(campaign, "a job of grantfence's own ended early", why);
        free(why);
    }
    close(job->channel);
    gf_text_clear(&job->heard);
    job->pid = 0;
    job->channel = -1;
}

static gf_tally sum_of_jobs(const gf_campaign *campaign, gf_tally sum)
{
    for (unsigned number = 0; number < campaign->job_count; number++) {
        const gf_tally *tally = &campaign->shared->tallies[number];
        sum.scenarios += tally->scenarios;
        sum.schedules += tally->schedules;
        sum.requests += tally->requests;
        sum.resets += tally->resets;
        sum.reset_seconds += tally->reset_seconds;
        sum.triage_seconds += tally->triage_seconds;
        for (size_t i = 0; i < GF_RULES_MAX; i++)
            sum.checks.counts[i] += tally->checks.counts[i];
    }
    return sum;
}

static void show_progress(gf_campaign *campaign, const gf_phase *phase)
{
    gf_tally sum = sum_of_jobs(campaign, campaign->total);
    gf_progress progress = {
        phase->name,   gf_clock_now() - campaign->started, sum.scenarios,
        sum.schedules, campaign->report->findings.count,   gf_campaign_coverage(campaign)};
    size_t points = json_array_size(campaign->timeline);
    const json_t *last = json_array_get(campaign->timeline, points - 1);
    if (points == TIMELINE_POINTS)
        json_array_remove(campaign->timeline, points - 1);
    if (points == TIMELINE_POINTS ||
        (size_t)json_integer_value(json_array_get(last, 1)) != progress.coverage)
        json_array_append_new(campaign->timeline,
                              json_pack("[fI]", progress.seconds, (json_int_t)progress.coverage));
    if (campaign->plan->on_progress != NULL)
        campaign->plan->on_progress(campaign->plan->context, &progress);
}

/* Returns how many jobs are left. */
static unsigned attend(gf_campaign *campaign, unsigned job_count, bool overdue)
{
    struct pollfd *channels = gf_alloc(job_count, sizeof *channels);
    for (unsigned number = 0; number < job_count; number++)
        channels[number] = (struct pollfd){campaign->jobs[number].channel, .events = POLLIN};
    poll(channels, job_count, TICK_MS);
    unsigned left = 0;
    for (unsigned number = 0; number < job_count; number++) {
        gf_job *job = &campaign->jobs[number];
        if (channels[number].revents != 0 && !listen_to(campaign, job))
            end_job(campaign, job, false);
        else if (job->pid != 0 && overdue && channels[number].revents == 0)
            end_job(campaign, job, true);
        left += job->pid != 0;
    }
    free(channels);
    return left;
}

static void record_phase(gf_campaign *campaign, const gf_phase *phase, double seconds)
{
    gf_tally own = sum_of_jobs(campaign, (gf_tally){0});
    const char *note = campaign->shared->tallies[0].note;
    json_array_append_new(campaign->phases,
                          json_pack("{ss sf sI sI sI sf sf ss*}", "name", phase->name, "seconds",
                                    seconds, "scenarios", (json_int_t)own.scenarios, "requests",
                                    (json_int_t)own.requests, "resets", (json_int_t)own.resets,
                                    "reset_seconds", own.reset_seconds, "shrink_seconds",
                                    own.triage_seconds, "note", *note ? note : NULL));
    if (own.scenarios == 0 && gf_phase_searches(phase->bit) && !campaign->stopped &&
        !*campaign->plan->interrupted)
        fail(campaign, phase->name, "no time was left for a single scenario; raise --time");
    campaign->total = sum_of_jobs(campaign, campaign->total);
    memset(campaign->shared->tallies, 0, campaign->job_count * sizeof(gf_tally));
}

void gf_campaign_phase(gf_campaign *campaign, const gf_phase *phase, double deadline)
{
    unsigned job_count = gf_phase_searches(phase->bit) ? campaign->job_count : 1;
    double started = gf_clock_now(), limit = deadline > 0 ? deadline + grace_seconds : 0;
    for (unsigned number = 0; number < job_count; number++) {
        campaign->jobs[number].channel = -1;
        start_job(campaign, phase, number, deadline);
    }
    bool told = false;
    while (attend(campaign, job_count, limit > 0 && gf_clock_now() > limit) > 0) {
        show_progress(campaign, phase);
        if (told || !(campaign->stopped || *campaign->plan->interrupted))
            continue;
        /* A job has the command's handler, so this only sets its own copy of `interrupted`. */
        for (unsigned number = 0; number < job_count; number++)
            if (campaign->jobs[number].pid != 0)
                kill(campaign->jobs[number].pid, SIGTERM);
        told = true;
        limit = gf_clock_now() + grace_seconds;
    }
    show_progress(campaign, phase);
    record_phase(campaign, phase, gf_clock_now() - started);
}
