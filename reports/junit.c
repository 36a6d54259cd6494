/* JUnit XML. GitLab drops cases that share a class and a name, so every name here is unique. */
#include <stdlib.h>
#include <string.h>

#include "base/merge.h"
#include "base/path.h"
#include "base/rule.h"
#include "reports/format.h"
#include "reports/markup.h"
#include "reports/summary.h"

enum { PASSED, FAILURE, ERROR, SKIPPED, KINDS };

typedef struct suite {
    gf_text cases;
    size_t counts[KINDS];
    const gf_report *report;
} suite;

typedef struct test_case {
    int kind;
    const char *group, *name, *file, *message, *body;
} test_case;

static void add_case(suite *all, test_case test)
{
    static const char *const elements[KINDS] = {NULL, "failure", "error", "skipped"};
    all->counts[test.kind]++;
    gf_markup(&all->cases, "    <testcase classname=\"grantfence.%s\" name=\"%s\"", test.group,
              test.name);
    if (test.file != NULL)
        gf_markup(&all->cases, " file=\"%s\"", test.file);
    if (test.kind == PASSED)
        gf_text_add(&all->cases, "/>\n");
    else
        gf_markup(&all->cases, ">\n      <%s message=\"%s\">%s</%s>\n    </testcase>\n",
                  elements[test.kind], test.message, test.body, elements[test.kind]);
}

/* `excuse` says why the finding does not fail the run; NULL if it does. */
static void add_finding(suite *all, const gf_finding *finding, const char *excuse)
{
    gf_text name = {0}, body = {0};
    gf_text_add(&name, finding->rule);
    if (finding->transport != NULL)
        gf_text_printf(&name, " on %s", finding->transport);
    gf_text_printf(&name, " (%s)", finding->fingerprint);
    char *message = gf_format("%s%s", excuse ? excuse : "", finding->message);
    gf_write_finding(&body, finding, &(gf_style){0});
    char *file = finding->place.path
                     ? gf_path_from_top(gf_finding_root(finding, all->report), finding->place.path)
                     : NULL;
    add_case(all, (test_case){excuse ? SKIPPED : FAILURE, finding->rule, name.data, file, message,
                              body.data});
    free(file);
    free(message);
    gf_text_clear(&name);
    gf_text_clear(&body);
}

static void add_excused(suite *all, const json_t *list, const char *excuse)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        gf_finding *finding = gf_finding_from_json(json_array_get(list, i));
        if (finding != NULL)
            add_finding(all, finding, excuse);
        gf_finding_free(finding);
    }
}

static void add_rules(suite *all, const gf_report *report)
{
    const gf_rule *rule = NULL;
    for (size_t i = 0; (rule = report->rules(i)) != NULL; i++) {
        gf_standing standing = gf_summary_standing(report, rule);
        if (standing.checked && standing.found + standing.hidden == 0)
            add_case(all, (test_case){PASSED, rule->id, rule->id, NULL, NULL, NULL});
    }
    for (size_t i = 0; i < report->unchecked.count; i++)
        add_case(all, (test_case){SKIPPED, "unchecked", report->unchecked.items[i], NULL,
                                  "not checked", NULL});
}

static void add_run(suite *all, const gf_report *report)
{
    gf_text errors = {0};
    for (size_t i = 0; i < report->errors.count; i++)
        gf_text_join(&errors, "\n\n", report->errors.items[i]);
    const char *body = gf_text_bytes(&errors).data;
    char *first_line = gf_format("%.*s", (int)strcspn(body, "\n"), body);
    add_case(all, (test_case){report->errors.count > 0 ? ERROR : PASSED, "run",
                              "the run can be trusted", NULL, first_line, body});
    free(first_line);
    gf_text_clear(&errors);
}

void gf_write_junit(gf_text *out, const gf_report *report, const gf_style *style)
{
    (void)style;
    suite all = {.report = report};
    add_run(&all, report);
    for (size_t i = 0; i < report->findings.count; i++)
        add_finding(&all, report->findings.items[i], NULL);
    for (size_t i = 0; i < report->unconfirmed.count; i++)
        if (gf_findings_find(&report->findings, report->unconfirmed.items[i]->fingerprint) == NULL)
            add_finding(&all, report->unconfirmed.items[i], "unconfirmed: ");
    add_excused(&all, json_object_get(report->extra, "known"), "in the baseline: ");
    add_excused(&all, json_object_get(report->extra, "older"), "older: ");
    add_rules(&all, report);

    const size_t *counts = all.counts;
    char *totals =
        gf_format("name=\"grantfence\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
                  counts[PASSED] + counts[FAILURE] + counts[ERROR] + counts[SKIPPED],
                  counts[FAILURE], counts[ERROR], report->stats.seconds);
    gf_text summary = {0};
    gf_write_text(&summary, report, &(gf_style){.brief = true});
    gf_text_printf(out,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                   "  <testsuite %s skipped=\"%zu\">\n%s",
                   totals, totals, counts[SKIPPED], all.cases.data);
    gf_markup(out, "    <system-out>%s</system-out>\n  </testsuite>\n</testsuites>\n",
              summary.data);
    gf_text_clear(&summary);
    gf_text_clear(&all.cases);
    free(totals);
}
