#include "campaign/baseline.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/merge.h"
#include "base/path.h"
#include "campaign/baseline_file.h"
#include "campaign/checked.h"
#include "campaign/passed.h"

gf_baseline *gf_baseline_new(const char *path)
{
    gf_baseline *baseline = gf_alloc(1, sizeof *baseline);
    *baseline = (gf_baseline){gf_strdup(path), gf_path_folder(path), json_object(),
                              json_array(),    json_object(),        .passed = json_array()};
    return baseline;
}

void gf_baseline_free(gf_baseline *baseline)
{
    if (baseline == NULL)
        return;
    json_decref(baseline->entries);
    json_decref(baseline->checked);
    json_decref(baseline->fixed);
    json_decref(baseline->passed);
    free(baseline->path);
    free(baseline->folder);
    free(baseline);
}

void gf_baseline_fingerprints(const gf_baseline *baseline, gf_strings *fingerprints)
{
    const char *fingerprint = NULL;
    json_t *entry = NULL;
    json_object_foreach (baseline->entries, fingerprint, entry)
        GF_PUSH(fingerprints, gf_strdup(fingerprint));
}

bool gf_baseline_unpack(const gf_baseline *baseline, const char *label, const char *folder,
                        gf_strings *files, gf_error *error)
{
    const char *fingerprint = NULL;
    json_t *entry = NULL;
    json_object_foreach (baseline->entries, fingerprint, entry) {
        const json_t *reproducer = json_object_get(entry, "reproducer");
        if (reproducer == NULL || gf_fingerprint_within(fingerprint, label) == NULL)
            continue;
        GF_PUSH(files, gf_format("%s/known-%zu.json", folder, files->count));
        if (!gf_json_save(files->items[files->count - 1], reproducer, error))
            return false;
    }
    return true;
}

void gf_baseline_compare(const gf_baseline *baseline, const char *label, gf_comparison *comparison)
{
    const char *fingerprint = NULL;
    json_t *entry = NULL;
    comparison->passed = gf_passed_of(comparison->records ? NULL : baseline->passed, label, true);
    comparison->reproducers = json_array();
    json_object_foreach (baseline->entries, fingerprint, entry)
        if (gf_fingerprint_within(fingerprint, label) != NULL &&
            json_object_get(baseline->fixed, fingerprint) == NULL)
            json_array_append(comparison->reproducers, json_object_get(entry, "reproducer"));
}

/* NULL if there is none, or it is an engine's raw file. */
static json_t *load_reproducer(const char *path)
{
    gf_error ignored;
    json_t *reproducer = path ? gf_json_load(path, GF_BASELINE_BYTES, &ignored) : NULL;
    if (json_is_object(reproducer))
        return reproducer;
    json_decref(reproducer);
    return NULL;
}

static void observe_replay(gf_baseline *baseline, const json_t *replayed)
{
    const char *outcome = gf_json_get(replayed, "outcome"), *fingerprint = NULL;
    if (outcome == NULL || strcmp(outcome, "fixed") != 0)
        return;
    json_t *clean = load_reproducer(gf_json_get(replayed, "path")), *entry = NULL;
    json_object_foreach (baseline->entries, fingerprint, entry)
        if (json_equal(json_object_get(entry, "reproducer"), clean) &&
            gf_fingerprint_within(fingerprint, gf_json_get(replayed, "target")) != NULL)
            json_object_set(baseline->fixed, fingerprint, entry);
    json_decref(clean);
}

/* Whether `scan` would have reported `entry` if it were still there. */
static bool scan_covers(const gf_baseline *baseline, const json_t *scan, const json_t *entry)
{
    const char *root = gf_json_get(entry, "root"), *path = gf_json_get(entry, "path");
    const char *level = gf_json_get(entry, "level");
    if (root == NULL || path == NULL || !json_is_true(json_object_get(scan, "complete")) ||
        (level && strcmp(level, "note") == 0 && !json_is_true(json_object_get(scan, "all"))))
        return false;

    char *scanned = gf_path_from(baseline->folder, gf_json_get(scan, "root"));
    char *file = gf_path_join(gf_json_get(scan, "root"), path);
    const json_t *paths = json_object_get(scan, "paths");
    bool covered = false;
    for (size_t i = 0; strcmp(scanned, root) == 0 && i < json_array_size(paths); i++)
        covered = covered || gf_path_within(file, json_string_value(json_array_get(paths, i)));
    free(scanned);
    free(file);
    return covered;
}

void gf_baseline_observe(gf_baseline *baseline, const gf_report *report)
{
    size_t index = 0;
    const char *fingerprint = NULL;
    json_t *item = NULL;
    json_array_foreach (json_object_get(report->extra, "replayed"), index, item)
        observe_replay(baseline, item);
    json_object_foreach (baseline->entries, fingerprint, item)
        if (scan_covers(baseline, json_object_get(report->extra, "scan"), item))
            json_object_set(baseline->fixed, fingerprint, item);
    /* A fault that is still there by another route is not fixed. */
    for (size_t i = 0; i < report->findings.count; i++)
        json_object_del(baseline->fixed, report->findings.items[i]->fingerprint);
}

static bool has_left(const gf_baseline *baseline, const json_t *entry, const gf_finding *finding,
                     const gf_report *report)
{
    const char *fingerprint = gf_json_get(entry, "fingerprint");
    if (!(gf_finding_has_moved(entry, finding) || gf_finding_was_reworded(entry, finding)) ||
        gf_findings_find(&report->findings, fingerprint) != NULL)
        return false;
    char *root = gf_json_get(entry, "root")
                     ? gf_path_join(baseline->folder, gf_json_get(entry, "root"))
                     : gf_strdup(gf_finding_root(finding, report));
    char *file = gf_path_join(root, gf_json_get(entry, "path"));
    bool gone =
        root != NULL && (access(file, F_OK) != 0 ||
                         scan_covers(baseline, json_object_get(report->extra, "scan"), entry));
    free(root);
    free(file);
    return gone;
}

/* Some fingerprints hold a path, so an entry follows its finding into another file. A run that was
 * cut short has taken that finding for a new one.
 */
static void follow_moves(gf_baseline *baseline, const gf_report *report)
{
    for (size_t i = 0; i < report->findings.count && !json_object_get(report->extra, "cut_short");
         i++) {
        const gf_finding *finding = report->findings.items[i];
        const char *fingerprint = NULL;
        json_t *entry = NULL;
        json_object_foreach (baseline->entries, fingerprint, entry) {
            if (json_object_get(baseline->entries, finding->fingerprint) != NULL)
                break;
            if (!has_left(baseline, entry, finding, report))
                continue;
            json_object_set(baseline->entries, finding->fingerprint, entry);
            json_object_del(baseline->fixed, fingerprint);
            json_object_del(baseline->entries, fingerprint);
            gf_json_set(entry, "fingerprint", finding->fingerprint);
            if (gf_finding_was_reworded(entry, finding))
                gf_json_set(entry, "message", finding->message);
            gf_json_set(entry, "path", finding->place.path);
            break;
        }
    }
}

static void hide_known(const gf_baseline *baseline, gf_report *report)
{
    json_t *known = gf_report_list(report, "known");
    size_t kept = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        gf_finding *finding = report->findings.items[i];
        json_t *entry = json_object_get(baseline->entries, finding->fingerprint);
        if (entry == NULL ||
            (finding->passed != NULL && strcmp(finding->passed, GF_AT_BASELINE) == 0)) {
            report->findings.items[kept++] = finding;
            continue;
        }
        json_t *hidden = gf_finding_to_json(finding);
        json_object_set(hidden, "reason", json_object_get(entry, "reason"));
        json_array_append_new(known, hidden);
        gf_finding_free(finding);
    }
    report->findings.count = kept;
}

static json_t *describe(const gf_baseline *baseline, gf_report *report)
{
    json_t *summary = json_pack("{s[]}", "fixed"), *entry = NULL;
    const char *fingerprint = NULL;
    gf_json_set(summary, "path", baseline->path);
    json_object_foreach (baseline->fixed, fingerprint, entry)
        json_array_append_new(json_object_get(summary, "fixed"), json_string(fingerprint));
    gf_report_set(report, "baseline", summary);
    return summary;
}

static bool hides_dynamic(const gf_baseline *baseline)
{
    const char *fingerprint = NULL;
    json_t *entry = NULL;
    json_object_foreach (baseline->entries, fingerprint, entry)
        if (json_object_get(entry, "reproducer") != NULL)
            return true;
    return false;
}

void gf_baseline_apply(gf_baseline *baseline, const char *command, gf_report *report)
{
    follow_moves(baseline, report);
    gf_baseline_observe(baseline, report);
    hide_known(baseline, report);
    describe(baseline, report);
    if (baseline->lenient && json_object_get(report->extra, "targets") != NULL &&
        hides_dynamic(baseline))
        GF_PUSH(&report->warnings,
                gf_format("%s has format 1, in which a known fault can hide a new one of its kind; "
                          "--update-baseline makes it stricter",
                          baseline->path));
    bool cut_short = json_is_true(json_object_get(report->extra, "cut_short"));
    if (report->errors.count == 0 && !cut_short)
        gf_checked_compare(baseline->checked, command, baseline->lenient, report);
}

/* No line number, so that the file does not change when the code moves. */
static json_t *make_entry(const gf_baseline *baseline, const gf_finding *finding,
                          const gf_report *report)
{
    json_t *entry = json_object();
    const char *scanned =
        gf_finding_is_static(finding, report) ? gf_finding_root(finding, report) : NULL;
    char *root = scanned ? gf_path_from(baseline->folder, scanned) : NULL;
    gf_json_set(entry, "fingerprint", finding->fingerprint);
    gf_json_set(entry, "rule", finding->rule);
    gf_json_set(entry, "level", gf_level_name(finding->level));
    gf_json_set(entry, "transport", finding->transport);
    gf_json_set(entry, "message", finding->message);
    gf_json_set(entry, "root", root);
    gf_json_set(entry, "path", finding->place.path);
    json_object_set_new(entry, "reproducer", load_reproducer(finding->reproducer));
    gf_json_set(entry, "source", baseline->lenient ? NULL : finding->place.source);
    free(root);
    return entry;
}

static size_t add_entries(gf_baseline *baseline, const gf_report *report,
                          const json_t *proved_clean)
{
    size_t added = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        const gf_finding *finding = report->findings.items[i];
        json_t *entry = json_object_get(baseline->entries, finding->fingerprint);
        added += entry == NULL;
        /* An entry stays as it is, unless its reproducer no longer shows the fault. */
        if (entry != NULL && json_object_get(proved_clean, finding->fingerprint) == NULL)
            continue;
        json_t *fresh = make_entry(baseline, finding, report);
        json_object_set(fresh, "reason", json_object_get(entry, "reason"));
        json_object_set_new(baseline->entries, finding->fingerprint, fresh);
    }
    return added;
}

/* Only a search says what passes today. */
static void replace_passed(gf_baseline *baseline, const gf_report *report)
{
    size_t i = 0, j = 0;
    json_t *target = NULL, *record = NULL;
    json_array_foreach (json_object_get(report->extra, "targets"), i, target) {
        if (json_object_get(target, "passed") == NULL)
            continue;
        json_t *others = gf_passed_of(baseline->passed, gf_json_get(target, "label"), false);
        json_array_foreach (json_object_get(target, "passed"), j, record) {
            gf_json_set(record, "target", gf_json_get(target, "label"));
            json_array_append(others, record);
        }
        json_decref(baseline->passed);
        baseline->passed = others;
        baseline->lenient = false;
    }
}

void gf_baseline_update(gf_baseline *baseline, const char *command, gf_report *report)
{
    replace_passed(baseline, report);
    follow_moves(baseline, report);
    json_t *proved_clean = json_copy(baseline->fixed);
    gf_baseline_observe(baseline, report);
    size_t added = add_entries(baseline, report, proved_clean);
    json_decref(proved_clean);
    gf_checked_record(baseline->checked, command, report, &report->warnings);

    gf_error error;
    if (!gf_baseline_save(baseline, &error)) {
        gf_strings_add(&report->errors, error.message);
        return;
    }
    hide_known(baseline, report);
    json_t *summary = describe(baseline, report);
    json_object_set_new(summary, "updated", json_true());
    json_object_set_new(summary, "added", json_integer((json_int_t)added));
}
