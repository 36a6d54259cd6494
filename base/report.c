#include "base/report.h"

#include <stdlib.h>
#include <string.h>

bool gf_findings_add(gf_findings *findings, gf_finding *finding)
{
    for (gf_finding **held = findings->items; held < GF_END(findings); held++) {
        if (strcmp((*held)->fingerprint, finding->fingerprint) != 0)
            continue;
        bool graver = finding->passed != NULL && (*held)->passed == NULL;
        gf_finding_free(graver ? *held : finding);
        *held = graver ? finding : *held;
        return graver;
    }
    GF_PUSH(findings, finding);
    return true;
}

bool gf_finding_is_new(const gf_finding *finding, const gf_strings *known)
{
    return finding->passed != NULL || gf_strings_find(known, finding->fingerprint) < 0;
}

const gf_finding *gf_findings_find(const gf_findings *findings, const char *fingerprint)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i]->fingerprint, fingerprint) == 0)
            return findings->items[i];
    return NULL;
}

void gf_findings_clear(gf_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        gf_finding_free(findings->items[i]);
    free(findings->items);
    *findings = (gf_findings){0};
}

void gf_report_set(gf_report *report, const char *key, json_t *value)
{
    if (report->extra == NULL)
        report->extra = json_object();
    json_object_set_new(report->extra, key, value);
}

int gf_report_status(const gf_report *report)
{
    if (report->errors.count > 0)
        return GF_EXIT_UNTRUSTED;
    return report->findings.count > 0 ? GF_EXIT_FINDINGS : GF_EXIT_CLEAN;
}

void gf_report_clear(gf_report *report)
{
    gf_findings_clear(&report->findings);
    gf_findings_clear(&report->unconfirmed);
    gf_strings_clear(&report->unchecked);
    gf_strings_clear(&report->warnings);
    gf_strings_clear(&report->errors);
    json_decref(report->extra);
    *report = (gf_report){0};
}

json_t *gf_report_list(gf_report *report, const char *key)
{
    if (json_object_get(report->extra, key) == NULL)
        gf_report_set(report, key, json_array());
    return json_object_get(report->extra, key);
}
