/* A baseline that loads can be applied and updated, and the update loads too. */
#include "campaign/baseline.h"
#include "cli/catalog.h"
#include "tests/robust/input.h"

/* A scan that found the baseline's first entry again. */
static gf_report report_for(const gf_baseline *baseline)
{
    gf_report report = {.rules = gf_rule_at};
    gf_strings known = {0};
    gf_baseline_fingerprints(baseline, &known);
    gf_finding *finding = gf_finding_new("grant-widened", GF_LEVEL_ERROR);
    finding->message = gf_strdup("a finding");
    finding->fingerprint = gf_strdup(known.count > 0 ? known.items[0] : "new");
    gf_findings_add(&report.findings, finding);
    gf_report_set(&report, "scan",
                  json_pack("{ss s[s] sb}", "root", ".", "paths", ".", "complete", 1));
    gf_strings_clear(&known);
    return report;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gf_error error = {0};
    const char *path = input_file("baseline.json", data, size);
    gf_baseline *baseline = gf_baseline_load(path, &error);
    if (baseline == NULL) {
        assert(error.message[0] != '\0');
        return 0;
    }
    gf_strings files = {0};
    assert(gf_baseline_unpack(baseline, NULL, "unpacked", &files, &error));
    gf_strings_clear(&files);

    gf_report applied = report_for(baseline), updated = report_for(baseline);
    gf_baseline_apply(baseline, "check", &applied);
    gf_baseline_update(baseline, "check", &updated);
    assert(updated.findings.count == 0);
    render_report(&applied);
    render_report(&updated);
    gf_baseline_free(baseline);

    baseline = gf_baseline_load(path, &error);
    assert(baseline != NULL);
    gf_baseline_free(baseline);
    return 0;
}
