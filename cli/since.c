#include "cli/since.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/merge.h"
#include "base/path.h"
#include "cli/phase.h"
#include "cli/target.h"
#include "scan/scan.h"

enum { MOST_ADAPTER_BYTES = 16 * 1024 * 1024 };

bool gf_since_open(const gf_command *command, const gf_options *options, gf_tree *tree,
                   gf_error *error)
{
    const gf_strings *paths = options->operands.count > 0 ? &options->operands : &options->scan;
    if (!gf_command_takes_target(command))
        return gf_tree_open(tree, paths->count > 0 ? paths->items[0] : ".", options->since, error);
    const gf_options *target = NULL;
    bool ok = true;
    for (size_t i = 0; ok && (target = gf_options_target(options, i)) != NULL; i++) {
        char *sources = gf_target_sources(target->operands.items[0], target->home);
        if (sources == NULL)
            ok = gf_fail(error,
                         "%s is neither a checkout nor a Python adapter, so it cannot be run as it "
                         "was at another commit; use --baseline, or grantfence scan --since",
                         target->operands.items[0]);
        else if (i == 0)
            ok = gf_tree_open(tree, sources, options->since, error);
        free(sources);
    }
    return ok;
}

static char *map_or_complain(const gf_tree *tree, const char *path, gf_report *then)
{
    char *mapped = gf_tree_map(tree, path);
    if (mapped == NULL)
        GF_PUSH(&then->errors, gf_format("%s lies outside %s", path, tree->repository));
    return mapped;
}

static void scan_then(const gf_options *options, const gf_tree *tree, const json_t *scan,
                      gf_report *then)
{
    gf_strings paths = {0};
    size_t index = 0;
    json_t *path = NULL;
    json_array_foreach (json_object_get(scan, "paths"), index, path) {
        char *mapped = map_or_complain(tree, json_string_value(path), then);
        if (mapped != NULL && access(mapped, F_OK) == 0)
            gf_strings_add(&paths, mapped);
        free(mapped);
    }
    char *root = paths.count > 0 ? map_or_complain(tree, gf_json_get(scan, "root"), then) : NULL;
    gf_report part = {0};
    if (root != NULL)
        gf_phase_scan(options, &paths, root, gf_options_deadline(options), &part);
    /* A tree with no source file yet is no error here: it had no findings. */
    if (part.stats.files == 0 && !gf_scan_ran_out_of_time(&part))
        gf_strings_clear(&part.errors);
    gf_report_merge(then, &part);
    gf_strings_clear(&paths);
    free(root);
}

static bool is_fixed(const json_t *replayed)
{
    const char *outcome = gf_json_get(replayed, "outcome");
    return outcome != NULL && strcmp(outcome, "fixed") == 0;
}

/* What fails now may have failed then, and so may what is clean now. */
static gf_strings worth_replaying(const gf_report *now, const char *label)
{
    gf_strings files = {0};
    for (size_t i = 0; i < now->findings.count; i++) {
        const gf_finding *finding = now->findings.items[i];
        if (finding->reproducer != NULL && finding->passed == NULL &&
            gf_fingerprint_within(finding->fingerprint, label))
            gf_strings_add(&files, finding->reproducer);
    }
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(now->extra, "replayed"), index, entry) {
        const char *owner = gf_json_get(entry, "target");
        if (is_fixed(entry) && (label == NULL || (owner && strcmp(owner, label) == 0)))
            gf_strings_add(&files, gf_json_get(entry, "path"));
    }
    return files;
}

/* A path outside the repository stays. So does a file's content if the tree lacks it: the change
 * under test may be the one that adds the adapter. */
static bool move_back(const gf_tree *tree, char **path, gf_error *error)
{
    char *mapped = gf_tree_map(tree, *path);
    if (mapped == NULL)
        return true;
    gf_text text = {0};
    bool ok = access(mapped, F_OK) == 0 || gf_path_is_folder(*path) ||
              (gf_file_read(*path, MOST_ADAPTER_BYTES, &text, error) &&
               gf_file_write(mapped, gf_text_bytes(&text), error));
    gf_text_clear(&text);
    gf_string_replace(path, mapped);
    return ok;
}

bool gf_since_prepare(const gf_tree *tree, gf_plan *plan, gf_error *error)
{
    gf_target_name name = gf_target_split(plan->target, plan->home, NULL);
    bool ok = (name.bundled || move_back(tree, &name.program, error)) &&
              (!name.word_is_path || move_back(tree, &name.word, error));
    plan->comparison.target = gf_target_join(name);
    plan->comparison.copy = tree->files;
    plan->comparison.repository = tree->repository;
    if (plan->comparing)
        plan->target = plan->comparison.target;
    return ok;
}

static void replay_then(const gf_options *target, const gf_tree *tree, gf_plan plan,
                        gf_report *then)
{
    char *corpus = gf_path_join(tree->scratch, "corpus");
    plan.corpus = corpus;
    plan.comparing = true;
    gf_phase_run(target, &plan, then);
    free(corpus);
}

/* An adapter that names its code by an absolute path would make every finding look older. */
static void check_roots(const gf_tree *tree, gf_report *then)
{
    size_t index = 0;
    json_t *target = NULL;
    json_array_foreach (json_object_get(then->extra, "targets"), index, target) {
        const char *root = gf_json_get(target, "root");
        if (root != NULL && !gf_path_within(root, tree->files))
            GF_PUSH(&then->errors, gf_format("the adapter still loaded the code in %s; make it "
                                             "find the checkout relative to its own file",
                                             root));
    }
}

static bool is_silenced(const gf_finding *finding, const gf_report *now)
{
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(now->extra, "silenced"), index, entry)
        if (strcmp(gf_json_get(entry, "rule"), finding->rule) == 0 &&
            strcmp(gf_json_get(entry, "path"), finding->place.path) == 0)
            return true;
    return false;
}

static bool was_fixed(const gf_finding *finding, const gf_report *then, const gf_report *now)
{
    if (gf_findings_find(&now->findings, finding->fingerprint) != NULL ||
        gf_list_find(json_object_get(now->extra, "known"), "fingerprint", finding->fingerprint))
        return false;
    if (gf_finding_is_static(finding, now))
        return json_is_true(json_object_get(json_object_get(now->extra, "scan"), "complete")) &&
               !is_silenced(finding, now);
    const json_t *today = json_object_get(now->extra, "replayed");
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(then->extra, "replayed"), index, entry)
        if (gf_list_has(json_object_get(entry, "fingerprints"), finding->fingerprint) &&
            is_fixed(gf_list_find(today, "path", gf_json_get(entry, "path"))))
            return true;
    return false;
}

static json_t *file_under(gf_report *now, const char *label, const gf_finding *finding)
{
    json_t *object = gf_finding_to_json(finding);
    gf_json_set(object, "since", label);
    json_array_append_new(gf_report_list(now, label), object);
    return object;
}

static bool reads_alike(const gf_place *left, const gf_place *right)
{
    return strcmp(left->path, right->path) == 0 && strcmp(left->source, right->source) == 0;
}

/* The same lines of the same files, in a function of another name. */
static bool is_renamed(const gf_finding *earlier, const gf_finding *finding, const gf_report *now)
{
    bool same = gf_finding_is_static(finding, now) && strcmp(earlier->rule, finding->rule) == 0 &&
                reads_alike(&earlier->place, &finding->place) &&
                earlier->related.count == finding->related.count;
    for (size_t i = 0; same && i < finding->related.count; i++)
        same = reads_alike(&earlier->related.items[i], &finding->related.items[i]);
    return same;
}

/* Some fingerprints hold a path and a function. A finding that has only moved gets today's. */
static void follow_moves(gf_report *then, const gf_report *now)
{
    for (size_t i = 0; i < then->findings.count; i++) {
        gf_finding *earlier = then->findings.items[i];
        json_t *object = gf_finding_to_json(earlier);
        for (size_t j = 0;
             j < now->findings.count && !gf_findings_find(&now->findings, earlier->fingerprint);
             j++) {
            const gf_finding *finding = now->findings.items[j];
            if (gf_findings_find(&then->findings, finding->fingerprint) == NULL &&
                (gf_finding_has_moved(object, finding) || is_renamed(earlier, finding, now)))
                gf_string_replace(&earlier->fingerprint, gf_strdup(finding->fingerprint));
        }
        json_decref(object);
    }
}

/* Its own reproducer may come to another fingerprint there, as when a variable was renamed. */
static bool is_older(const gf_finding *finding, const gf_report *then)
{
    const json_t *entry =
        gf_list_find(json_object_get(then->extra, "replayed"), "path", finding->reproducer);
    bool found = gf_findings_find(&then->findings, finding->fingerprint) != NULL;
    for (size_t i = 0; i < then->findings.count; i++)
        found |= strcmp(then->findings.items[i]->rule, finding->rule) == 0 &&
                 gf_list_has(json_object_get(entry, "fingerprints"),
                             then->findings.items[i]->fingerprint);
    return found && finding->passed == NULL;
}

static void label_findings(const gf_report *then, gf_report *now)
{
    gf_report_list(now, "older");
    gf_report_list(now, "fixed");
    for (size_t i = 0; i < then->findings.count; i++) {
        if (!was_fixed(then->findings.items[i], then, now))
            continue;
        json_t *fixed = file_under(now, "fixed", then->findings.items[i]);
        json_object_del(fixed, "replay"); /* both name the scratch folder */
        json_object_del(fixed, "reproducer");
    }
    size_t kept = 0;
    for (size_t i = 0; i < now->findings.count; i++) {
        gf_finding *finding = now->findings.items[i];
        if (!is_older(finding, then)) {
            now->findings.items[kept++] = finding;
        } else {
            file_under(now, "older", finding);
            gf_finding_free(finding);
        }
    }
    now->findings.count = kept;
}

void gf_since_compare(const gf_options *options, const gf_tree *tree, gf_report *report)
{
    gf_report then = {0};
    const gf_options *target = NULL;
    if (json_object_get(report->extra, "scan") != NULL)
        scan_then(options, tree, json_object_get(report->extra, "scan"), &then);
    for (size_t i = 0; (target = gf_options_target(options, i)) != NULL; i++) {
        gf_plan plan = gf_phase_plan(target, GF_PHASE_REPLAY);
        plan.replay = worth_replaying(report, target->label);
        plan.deadline = gf_options_deadline(options);
        if (plan.replay.count > 0)
            replay_then(target, tree, plan, &then);
        gf_strings_clear(&plan.replay);
    }
    check_roots(tree, &then);
    for (size_t i = 0; i < then.errors.count; i++)
        GF_PUSH(&report->errors, gf_format("at %s: %s", options->since, then.errors.items[i]));

    json_t *since = json_object();
    gf_json_set(since, "ref", options->since);
    gf_json_set(since, "commit", tree->commit);
    gf_report_set(report, "since", since);
    follow_moves(&then, report);
    label_findings(&then, report);
    gf_report_clear(&then);
}
