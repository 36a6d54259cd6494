/* grantfence check: every engine, within one time limit. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/merge.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/phase.h"
#include "cli/target.h"
#include "scan/scan.h"

/* The most that the scan may take. What it leaves goes to the targets. A scan that is to be
 * compared with another is of no use unless it finishes. */
static const double scan_share = 0.4, compared_scan_share = 0.75;

/* When a `share` of the time that is left will have passed. */
static double deadline_for(const gf_options *options, double share)
{
    double deadline = gf_options_deadline(options), now = gf_clock_now();
    return deadline > now ? now + (deadline - now) * share : deadline;
}

static gf_strings source_folders(const gf_options *options)
{
    gf_strings folders = {0};
    const gf_options *target = NULL;
    for (size_t i = 0; (target = gf_options_target(options, i)) != NULL; i++) {
        char *folder = gf_target_sources(target->operands.items[0], target->home);
        if (folder != NULL)
            gf_strings_add(&folders, folder);
        free(folder);
    }
    return folders;
}

static void scan_sources(const gf_options *options, gf_report *report)
{
    gf_strings folders = source_folders(options);
    const gf_strings *paths = options->scan.count > 0 ? &options->scan : &folders;
    if (options->no_scan || paths->count == 0) {
        gf_strings_add(&report->unchecked, "static rules");
    } else if (options->scan.count == 0 && !gf_scan_available()) {
        gf_strings_add(&report->unchecked, "static rules");
        gf_strings_add(&report->warnings, "this build has no parsers, so nothing was scanned");
    } else {
        /* The checkout where it can be, so that static and dynamic findings name a file alike. */
        bool lone = !options->root && folders.count == 1 && gf_paths_within(paths, *folders.items);
        const char *root = lone ? folders.items[0] : NULL;
        double share = options->baseline || options->since ? compared_scan_share : scan_share;
        gf_phase_scan(options, paths, root, deadline_for(options, share), report);
    }
    gf_strings_clear(&folders);
}

static bool may_go_on(const gf_options *options, const gf_report *report)
{
    for (size_t i = 0; options->first && i < report->findings.count; i++)
        if (gf_finding_is_new(report->findings.items[i], &options->known))
            return false;
    return !*options->interrupted;
}

static void check_target(const gf_options *options, const gf_options *target, double share,
                         gf_report *report)
{
    char *crashes = gf_path_join(target->corpus, "crashes");
    gf_plan plan = gf_phase_plan(target, GF_PHASE_FUZZ | GF_PHASE_RACE);
    gf_strings saved = {0};
    gf_error error;
    if (gf_path_is_folder(crashes) && !gf_folder_list(crashes, &saved, &error))
        gf_strings_add(&report->errors, error.message);
    plan.phases |= saved.count > 0 ? GF_PHASE_REPLAY : 0;
    plan.replay = saved;
    plan.deadline = deadline_for(options, share);
    plan.known = options->known;
    gf_phase_run(target, &plan, report);
    gf_strings_clear(&saved);
    free(crashes);
}

/* A fault that was seen to happen matters more than one that was read off the source. */
static void put_dynamic_first(gf_findings *findings, size_t static_count)
{
    gf_findings ordered = {0};
    for (size_t i = 0; i < findings->count; i++)
        GF_PUSH(&ordered, findings->items[(static_count + i) % findings->count]);
    free(findings->items);
    *findings = ordered;
}

static void check(const gf_options *options, gf_report *report)
{
    scan_sources(options, report);
    size_t static_count = report->findings.count;
    size_t count = options->targets.count > 0 ? options->targets.count : 1;
    for (size_t i = 0; i < count && may_go_on(options, report); i++)
        check_target(options, gf_options_target(options, i), 1.0 / (double)(count - i), report);
    gf_scan_confirm(report);
    put_dynamic_first(&report->findings, static_count);
}

const gf_command gf_command_check = {
    .name = "check",
    .operands = "[TARGET]",
    .most = 1,
    .summary = "before merge: scan, replay the corpus, fuzz and explore schedules",
    .details = "It takes 60 s unless told. With no TARGET it checks those of grantfence.yml.\n",
    .options = "time runs seed first engine jobs scan no-scan" GF_SCAN_OPTIONS GF_TARGET_OPTIONS
        GF_BASELINE_OPTIONS GF_REPORT_OPTIONS,
    .usual_seconds = 60,
    .report = check,
};
