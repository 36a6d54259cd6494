/* render FORMAT REPORT.json: writes a made-up report, so that the tests can give the writers what
 * no real run would. The byte that is written <FF> stands for 0xff, which JSON cannot hold. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "cli/catalog.h"
#include "reports/format.h"

static void spoil(char **string)
{
    gf_text text = {0};
    gf_text_replace(&text, gf_bytes_of(*string), "<FF>", "\xff");
    free(*string);
    *string = gf_text_take(&text);
}

static void take_findings(json_t *document, const char *key, gf_findings *findings)
{
    size_t index = 0;
    json_t *object = NULL;
    json_array_foreach (json_object_get(document, key), index, object) {
        gf_finding *finding = gf_finding_from_json(object);
        spoil(&finding->message);
        gf_findings_add(findings, finding);
    }
}

int main(int count, char **words)
{
    gf_error error = {"usage: render FORMAT REPORT.json"};
    gf_report report = {.rules = gf_rule_at,
                        .extra = count == 3 ? gf_json_load(words[2], SIZE_MAX, &error) : NULL};
    if (report.extra == NULL) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    take_findings(report.extra, "findings", &report.findings);
    take_findings(report.extra, "unconfirmed", &report.unconfirmed);
    gf_json_to_strings(json_object_get(report.extra, "unchecked"), &report.unchecked);
    gf_json_to_strings(json_object_get(report.extra, "warnings"), &report.warnings);
    gf_json_to_strings(json_object_get(report.extra, "errors"), &report.errors);

    gf_text text = {0};
    gf_format_find(words[1])->write(&text, &report, &(gf_style){0});
    bool sent = gf_file_send(1, gf_text_bytes(&text));
    gf_text_clear(&text);
    gf_report_clear(&report);
    return sent ? 0 : 1;
}
