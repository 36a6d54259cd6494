#include "cli/job.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/causes.h"
#include "base/file.h"
#include "base/scratch.h"
#include "campaign/baseline.h"
#include "cli/output.h"
#include "cli/phase.h"
#include "cli/since.h"

/* Shares of --time: for today's tree under --since, and at most for a baseline's reproducers. */
static const double today_share = 0.8, retest_share = 0.4;

static bool check_options(const gf_command *command, const gf_options *options, gf_error *error)
{
    if (gf_command_takes_target(command) && gf_options_target(options, 0) == NULL)
        return gf_fail(error, "nothing to check: name it, or list it in %s",
                       options->config ? options->config : "a grantfence.yml in this folder");
    if (options->update_baseline && options->baseline == NULL)
        return gf_fail(error, "--update-baseline needs a file: add --baseline FILE, or "
                              "\"baseline: FILE\" to grantfence.yml");
    if (options->update_baseline && (options->first || options->since != NULL))
        return gf_fail(error, "--update-baseline needs every finding; leave out %s",
                       options->first ? "--first" : "--since");
    if (options->first && options->since != NULL)
        return gf_fail(error, "--first could stop at an older finding and miss a new one; "
                              "leave it out with --since");
    return gf_output_check(options, error);
}

static bool open_baseline(gf_options *options, gf_baseline **baseline, gf_error *error)
{
    if (options->baseline == NULL)
        return true;
    bool there = access(options->baseline, F_OK) == 0;
    if (!there && !options->update_baseline)
        return gf_fail(error, "there is no baseline at %s; write it with --update-baseline",
                       options->baseline);
    *baseline =
        there ? gf_baseline_load(options->baseline, error) : gf_baseline_new(options->baseline);
    if (*baseline != NULL)
        gf_baseline_fingerprints(*baseline, &options->known);
    return *baseline != NULL;
}

/* An entry goes only when its own reproducer replays clean, never because a search missed it. */
static bool retest_entries(const gf_options *options, gf_baseline *baseline, gf_error *error)
{
    char *scratch = gf_scratch_make(error);
    const gf_options *target = NULL;
    bool ok = scratch != NULL;
    for (size_t i = 0; ok && (target = gf_options_target(options, i)) != NULL; i++) {
        gf_plan plan = gf_phase_plan(target, GF_PHASE_REPLAY);
        gf_report report = {0};
        plan.corpus = scratch;
        plan.known = options->known;
        plan.deadline = options->time > 0 ? options->started + options->time * retest_share : 0;
        ok = gf_baseline_unpack(baseline, target->label, scratch, &plan.replay, error);
        if (ok && plan.replay.count > 0)
            gf_phase_run(target, &plan, &report);
        gf_baseline_observe(baseline, &report);
        gf_report_clear(&report);
        gf_strings_clear(&plan.replay);
    }
    if (scratch != NULL)
        gf_folder_remove(scratch);
    free(scratch);
    return ok;
}

static bool prepare(const gf_command *command, gf_options *options, gf_baseline **baseline,
                    gf_tree *tree, gf_error *error)
{
    if (!check_options(command, options, error) || !open_baseline(options, baseline, error))
        return false;
    if (options->since != NULL && !gf_since_open(command, options, tree, error))
        return gf_fail_within(error, "--since");
    return !options->update_baseline || !gf_command_takes_target(command) ||
           retest_entries(options, *baseline, error);
}

static bool has_new_finding(const gf_options *options, const gf_report *report)
{
    for (size_t i = 0; i < report->findings.count; i++)
        if (gf_finding_is_new(report->findings.items[i], &options->known))
            return true;
    return false;
}

static void hold_against(gf_baseline *baseline, const gf_command *command,
                         const gf_options *options, gf_report *report)
{
    if (options->update_baseline && report->errors.count == 0 && !*options->interrupted) {
        gf_baseline_update(baseline, command->name, report);
        return;
    }
    gf_baseline_apply(baseline, command->name, report);
    if (options->update_baseline)
        gf_strings_add(&report->errors, "the baseline was not updated: the run is not complete");
}

static void run(const gf_command *command, gf_options *options, gf_report *report)
{
    double whole = options->time;
    options->time *= options->since ? today_share : 1;
    command->report(options, report);
    options->time = whole;
    if (*options->interrupted || (options->first && has_new_finding(options, report)))
        gf_report_set(report, "cut_short", json_true());
}

/* A campaign only warns of it beside its findings, which may all have been hidden since. */
static void weigh_undecided(const gf_options *options, gf_report *report)
{
    if (json_object_get(report->extra, "undecided") != NULL && !options->update_baseline &&
        report->findings.count + report->errors.count == 0)
        gf_strings_add(&report->errors, GF_UNDECIDED);
}

void gf_job_run(const gf_command *command, gf_options *options, gf_report *report)
{
    if (options->time == 0 && options->runs == 0)
        options->time = command->usual_seconds;
    for (size_t i = 0; i < options->targets.count; i++)
        options->targets.items[i]->time = options->time;

    gf_baseline *baseline = NULL;
    gf_tree tree = {0};
    gf_error error;
    if (prepare(command, options, &baseline, &tree, &error)) {
        for (size_t i = 0; i <= options->targets.count; i++) {
            gf_options *own = i < options->targets.count ? options->targets.items[i] : options;
            own->against = baseline;
            own->tree = options->since != NULL ? &tree : NULL;
        }
        run(command, options, report);
        gf_causes_assign(report);
        if (baseline != NULL)
            hold_against(baseline, command, options, report);
        if (options->since != NULL && !*options->interrupted)
            gf_since_compare(options, &tree, report);
        weigh_undecided(options, report);
        for (size_t i = 0; i < json_array_size(json_object_get(report->extra, "targets")); i++)
            json_object_del(json_array_get(json_object_get(report->extra, "targets"), i), "passed");
    } else {
        gf_strings_add(&report->errors, error.message);
    }
    gf_tree_close(&tree);
    gf_baseline_free(baseline);

    /* Under --since, the findings so far may all be older ones. */
    if (*options->interrupted && (report->findings.count == 0 || options->since != NULL))
        gf_strings_add(&report->errors, "interrupted before the run was complete");
    else if (*options->interrupted)
        gf_strings_add(&report->warnings, "interrupted: these are the findings so far");
}
