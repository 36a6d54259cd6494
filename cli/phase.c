#include "cli/phase.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/merge.h"
#include "base/path.h"
#include "campaign/baseline.h"
#include "cli/progress.h"
#include "cli/since.h"
#include "scan/scan.h"

/* Where the scanner's paths start when it is given no root. */
static char *default_root(const gf_strings *paths)
{
    if (paths->count != 1)
        return gf_strdup(".");
    const char *path = paths->items[0];
    return gf_path_is_folder(path) ? gf_strdup(path) : gf_path_folder(path);
}

static void record_scan(const gf_strings *paths, const gf_scan_options *scan, double seconds,
                        gf_report *part)
{
    bool complete = part->errors.count == 0 && !gf_scan_ran_out_of_time(part);
    json_t *record = json_object();
    char *root = scan->root ? gf_strdup(scan->root) : default_root(paths);
    gf_json_set(record, "root", root);
    json_object_set_new(record, "paths", gf_json_from_strings(paths));
    json_object_set_new(record, "all", json_boolean(scan->all));
    json_object_set_new(record, "complete", json_boolean(complete));
    gf_report_set(part, "scan", record);
    gf_report_set(part, "phases",
                  json_pack("[{ss sf ss*}]", "name", "scan", "seconds", seconds, "note",
                            complete ? NULL : "not finished"));
    free(root);
}

void gf_phase_scan(const gf_options *options, const gf_strings *paths, const char *root,
                   double deadline, gf_report *report)
{
    /* An earlier commit has no copy of a folder above its repository. */
    bool root_has_no_past = options->root != NULL && options->tree != NULL &&
                            options->baseline == NULL &&
                            !gf_path_within(options->root, options->tree->repository);
    if (root == NULL && options->root != NULL && !root_has_no_past &&
        gf_paths_within(paths, options->root))
        root = options->root;
    gf_scan_options scan = {
        .all = options->all,
        .jobs = gf_options_given(options, "jobs") ? (unsigned)options->jobs : 0,
        .deadline = deadline,
        .root = root,
        .exclude = options->exclude,
        .grant_words = options->grant_words,
        .session_words = options->session_words,
        .scope_words = options->scope_words,
    };
    gf_meter meter = {.options = options};
    gf_report part = {0};
    double started = gf_clock_now();
    gf_meter_draw(&meter, &(gf_progress){.phase = "scan"});
    gf_scan(paths, &scan, &part);
    gf_meter_erase(&meter);
    record_scan(paths, &scan, gf_clock_now() - started, &part);
    /* The rules follow state from file to file, so with some left out a known finding may get
     * another fingerprint, and pass for a new one. */
    if (gf_scan_ran_out_of_time(&part) && (options->baseline != NULL || options->since != NULL)) {
        gf_findings_clear(&part.findings);
        gf_strings_add(&part.errors, "the scan ran out of time: give it more with --time");
    }
    gf_report_merge(report, &part);
}

gf_plan gf_phase_plan(const gf_options *options, unsigned phases)
{
    return (gf_plan){
        .home = options->home,
        .target = options->operands.items[0],
        .python = options->python,
        .corpus = options->corpus,
        .engine = options->engine,
        .phases = phases,
        .deadline = gf_options_deadline(options),
        .runs = options->runs,
        .seed = options->seed,
        .jobs = (unsigned)options->jobs,
        .first = options->first,
        .known = options->known,
        .watch = options->watch,
        .allow = options->allow,
        .verbose = options->verbose,
        .step_seconds = options->step_timeout,
        .interrupted = options->interrupted,
    };
}

gf_worker_plan gf_phase_worker(const gf_options *options, const char *variant)
{
    return (gf_worker_plan){
        .home = options->home,
        .target = options->operands.items[0],
        .python = options->python,
        .variant = variant,
        .watch = options->watch,
        .allow = options->allow,
        .verbose = options->verbose,
        .step_seconds = options->step_timeout,
        .deadline = gf_options_deadline(options),
        .interrupted = options->interrupted,
    };
}

void gf_phase_run(const gf_options *options, const gf_plan *plan, gf_report *report)
{
    gf_meter meter = {.options = options};
    gf_plan metered = *plan;
    metered.on_progress = gf_meter_draw;
    metered.context = &meter;
    metered.known = (gf_strings){0};
    for (size_t i = 0; i < plan->known.count; i++) {
        const char *own = gf_fingerprint_within(plan->known.items[i], options->label);
        if (own != NULL)
            GF_PUSH(&metered.known, gf_strdup(own));
    }

    bool searches = plan->phases & (GF_PHASE_FUZZ | GF_PHASE_RACE);

    gf_comparison *with = &metered.comparison;
    with->records = options->update_baseline;
    if (searches && options->against != NULL)
        gf_baseline_compare(options->against, options->label, with);

    gf_report part = {0};
    gf_error error;
    gf_meter_draw(&meter, &(gf_progress){.phase = "start"});
    if (options->tree == NULL || gf_since_prepare(options->tree, &metered, &error))
        gf_campaign_run(&metered, &part);
    else
        gf_strings_add(&part.errors, error.message);
    gf_meter_erase(&meter);
    if (searches)
        gf_report_set(&part, "seed", json_integer((json_int_t)plan->seed));
    gf_report_merge_target(report, &part, options->label);
    gf_strings_clear(&metered.known);
    json_decref(with->passed);
    json_decref(with->reproducers);
    free(with->target);
}
