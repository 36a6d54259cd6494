/* The JSON report. */
#include <math.h>

#include "reports/format.h"

enum { FORMAT_VERSION = 1 };

static json_t *findings_to_json(const gf_findings *findings, const char *since)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        json_t *object = gf_finding_to_json(findings->items[i]);
        gf_json_set(object, "since", since);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *stats_to_json(const gf_report *report)
{
    return json_pack("{sI sI sI sI sf}", "scenarios", (json_int_t)report->stats.scenarios,
                     "schedules", (json_int_t)report->stats.schedules, "requests",
                     (json_int_t)report->stats.requests, "files", (json_int_t)report->stats.files,
                     "seconds", round(report->stats.seconds * 1000) / 1000);
}

void gf_write_json(gf_text *out, const gf_report *report, const gf_style *style)
{
    (void)style;
    const char *since = json_object_get(report->extra, "since") ? "introduced" : NULL;
    json_t *document = json_pack("{si ss si}", "format", FORMAT_VERSION, "version", GF_VERSION,
                                 "status", gf_report_status(report));
    json_object_set_new(document, "findings", findings_to_json(&report->findings, since));
    json_object_set_new(document, "unchecked", gf_json_from_strings(&report->unchecked));
    json_object_set_new(document, "unconfirmed", findings_to_json(&report->unconfirmed, NULL));
    json_object_set_new(document, "errors", gf_json_from_strings(&report->errors));
    json_object_set_new(document, "warnings", gf_json_from_strings(&report->warnings));
    json_object_set_new(document, "stats", stats_to_json(report));
    json_object_update_missing(document, report->extra);
    gf_write_document(out, document);
}
