#include "campaign/baseline.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/merge.h"
#include "base/path.h"
#include "campaign/checked.h"
#include "campaign/passed.h"

/* Format 2 adds "passed", and an entry's "source". */
enum { FORMAT_VERSION = 2, MOST_BYTES = 64 * 1024 * 1024 };

struct gf_baseline {
    char *path, *folder;
    json_t *entries; /* by fingerprint */
    json_t *checked;
    json_t *fixed; /* the entries proved so, by fingerprint */
    json_t *passed;
    bool lenient; /* of format 1, so that what passed is not known */
};

static const gf_json_field file_fields[] = {{"format", JSON_INTEGER},
                                            {"checked", JSON_ARRAY},
                                            {"findings", JSON_ARRAY},
                                            {"passed", JSON_ARRAY},
                                            {0}};

static const gf_json_field entry_fields[] = {
    {"fingerprint", JSON_STRING},
    {"rule", JSON_STRING},
    {"level", JSON_STRING},
    {"transport", JSON_STRING},
    {"message", JSON_STRING},
    {"root", JSON_STRING},
    {"path", JSON_STRING},
    {"reason", JSON_STRING},
    {"reproducer", JSON_OBJECT},
    {"source", JSON_STRING},
    {0},
};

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

static bool read_document(gf_baseline *baseline, const json_t *document, gf_error *error)
{
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format > FORMAT_VERSION)
        return gf_fail(error, "it has format %lld, and this grantfence reads %d; upgrade it",
                       format, FORMAT_VERSION);
    if (json_object_get(document, "format") != NULL && format < 1)
        return gf_fail(error, "\"format\" must be 1 or %d, with no quotes and no point",
                       FORMAT_VERSION);
    if (format < 1 || json_object_get(document, "stats") != NULL)
        return gf_fail(error, "not a baseline; name a new file and add --update-baseline");
    if (!gf_json_check(document, file_fields, error) ||
        !gf_checked_validate(json_object_get(document, "checked"), error) ||
        !gf_passed_validate(json_object_get(document, "passed"), error))
        return false;

    json_array_extend(baseline->passed, json_object_get(document, "passed"));
    baseline->lenient = format == 1 && json_array_size(json_object_get(document, "checked")) > 0;

    json_array_extend(baseline->checked, json_object_get(document, "checked"));
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(document, "findings"), index, entry) {
        const char *fingerprint = gf_json_get(entry, "fingerprint");
        if (!gf_json_check(entry, entry_fields, error))
            return gf_fail_within(error, "finding %zu", index + 1);
        if (fingerprint == NULL)
            return gf_fail(error, "finding %zu has no \"fingerprint\"", index + 1);
        json_object_set(baseline->entries, fingerprint, entry);
    }
    return true;
}

gf_baseline *gf_baseline_load(const char *path, gf_error *error)
{
    json_t *document = gf_json_load(path, MOST_BYTES, error);
    if (document == NULL)
        return NULL;
    gf_baseline *baseline = gf_baseline_new(path);
    if (!read_document(baseline, document, error)) {
        gf_fail_within(error, "%s", path);
        gf_baseline_free(baseline);
        baseline = NULL;
    }
    json_decref(document);
    return baseline;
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
    json_t *reproducer = path ? gf_json_load(path, MOST_BYTES, &ignored) : NULL;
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

static int compare_entries(const void *left, const void *right)
{
    static const char *const keys[] = {"rule", "path", "fingerprint"};
    int order = 0;
    for (size_t i = 0; order == 0 && i < GF_COUNT(keys); i++) {
        const char *a = gf_json_get(*(json_t *const *)left, keys[i]);
        const char *b = gf_json_get(*(json_t *const *)right, keys[i]);
        order = strcmp(a ? a : "", b ? b : "");
    }
    return order;
}

/* A scenario that passed takes one line, or there would be thousands. */
static bool write_document(const gf_baseline *baseline, const json_t *document, gf_error *error)
{
    gf_text text = {0};
    char *part = json_dumps(document, JSON_INDENT(2));
    gf_text_append(&text, part, strlen(part) - strlen("\n}"));
    free(part);
    for (size_t i = 0; i < json_array_size(baseline->passed); i++) {
        part = json_dumps(json_array_get(baseline->passed, i), JSON_COMPACT);
        gf_text_printf(&text, "%s\n    %s", i > 0 ? "," : ",\n  \"passed\": [", part);
        free(part);
    }
    gf_text_add(&text, json_array_size(baseline->passed) > 0 ? "\n  ]\n}\n" : "\n}\n");
    bool ok = gf_file_write(baseline->path, gf_text_bytes(&text), error);
    gf_text_clear(&text);
    return ok;
}

static bool save(const gf_baseline *baseline, gf_error *error)
{
    json_t **sorted = gf_alloc(json_object_size(baseline->entries), sizeof *sorted);
    json_t *findings = json_array(), *entry = NULL;
    const char *fingerprint = NULL;
    size_t count = 0;
    json_object_foreach (baseline->entries, fingerprint, entry)
        if (json_object_get(baseline->fixed, fingerprint) == NULL)
            sorted[count++] = entry;
    qsort(sorted, count, sizeof *sorted, compare_entries);
    for (size_t i = 0; i < count; i++)
        json_array_append(findings, sorted[i]);
    json_t *document = json_pack("{si sO so}", "format", baseline->lenient ? 1 : FORMAT_VERSION,
                                 "checked", baseline->checked, "findings", findings);
    bool ok = write_document(baseline, document, error);
    json_decref(document);
    free(sorted);
    return ok;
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
    if (!save(baseline, &error)) {
        gf_strings_add(&report->errors, error.message);
        return;
    }
    hide_known(baseline, report);
    json_t *summary = describe(baseline, report);
    json_object_set_new(summary, "updated", json_true());
    json_object_set_new(summary, "added", json_integer((json_int_t)added));
}
