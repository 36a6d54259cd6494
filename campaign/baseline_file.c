#include "campaign/baseline_file.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "base/file.h"
#include "campaign/checked.h"
#include "campaign/passed.h"

/* Format 2 adds "passed", and an entry's "source". */
enum { FORMAT_VERSION = 2 };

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

/* jansson takes seconds to build a large document, and meets a fault at its end only then. */
static bool check_syntax(gf_bytes text, gf_error *error)
{
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    bool all_read =
        yajl_parse(parser, (const unsigned char *)text.data, text.size) == yajl_status_ok;
    size_t end = all_read ? text.size : yajl_get_bytes_consumed(parser), line = 1;
    bool ok = all_read && yajl_complete_parse(parser) == yajl_status_ok;
    if (!ok) {
        for (size_t i = 0; i + 1 < end; i++)
            line += text.data[i] == '\n';
        char *cause = (char *)yajl_get_error(parser, 0, NULL, 0);
        gf_fail(error, "line %zu: not valid JSON: %.*s", line, (int)strcspn(cause, "\n"), cause);
        yajl_free_error(parser, (unsigned char *)cause);
    }
    yajl_free(parser);
    return ok;
}

static json_t *load_document(const char *path, gf_error *error)
{
    gf_text text = {0};
    json_t *document = NULL;
    if (gf_file_read(path, GF_BASELINE_BYTES, &text, error)) {
        gf_bytes json = gf_text_bytes(&text);
        if (gf_json_skip_mark(&json, error) && check_syntax(json, error))
            document = gf_json_parse(json, error);
        if (document == NULL)
            gf_fail_within(error, "%s", path);
    }
    gf_text_clear(&text);
    return document;
}

gf_baseline *gf_baseline_load(const char *path, gf_error *error)
{
    json_t *document = load_document(path, error);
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

bool gf_baseline_save(const gf_baseline *baseline, gf_error *error)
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
