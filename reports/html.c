/* One self-contained page. It has no script, and its policy forbids it to load or run anything. */
#include "reports/html.h"

#include <stdlib.h>
#include <string.h>

#include "reports/format.h"
#include "reports/markup.h"
#include "reports/summary.h"

enum { MOST_OPEN = 10 };

static const unsigned char styles[] = {
#include "page.css.inc"
};

static void write_head(gf_text *out, const char *verdict, const gf_html_filters *filters)
{
    gf_markup(out,
              "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
              "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
              "<meta http-equiv=Content-Security-Policy "
              "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
              "<title>grantfence: %s</title>\n<style>\n",
              verdict);
    gf_text_append(out, styles, sizeof styles);
    gf_html_filter_style(out, filters);
    gf_text_add(out, "</style>\n<main>\n");
}

static void write_header(gf_text *out, const gf_report *report, const char *verdict)
{
    static const char *const moods[] = {"clean", "failed", "untrusted"};
    int status = gf_report_status(report);
    gf_markup(out, "<header class=%s><p class=brand>grantfence %s <span>version %s, ",
              moods[status], gf_json_get(report->extra, "command"), GF_VERSION);
    gf_text_printf(out, "exit status %d</span></p>", status);
    gf_markup(out, "<h1>%s</h1><dl>", verdict);
    gf_summary facts = gf_summary_facts(report);
    for (size_t i = 0; i < facts.count; i++)
        if (strcmp(facts.items[i].label, "checked") != 0) /* the table of rules says more */
            gf_markup(out, "<dt>%s<dd>%s", facts.items[i].label, facts.items[i].text);
    gf_summary_clear(&facts);
    gf_text_add(out, "</dl></header>\n");
}

static void write_notices(gf_text *out, const char *kind, const gf_strings *messages)
{
    if (messages->count == 0)
        return;
    gf_markup(out, "<div class='notice %s'><b>%s%s</b>", kind, kind,
              messages->count > 1 ? "s" : "");
    for (size_t i = 0; i < messages->count; i++)
        gf_markup(out, "<pre>%s</pre>", messages->items[i]);
    gf_text_add(out, "</div>\n");
}

static void write_card(gf_text *out, const gf_report *report, const gf_finding *finding, bool open,
                       const char *reason, const gf_html_filters *filters)
{
    gf_text_add(out, "<details class='card finding");
    if (filters != NULL)
        gf_html_classes(out, filters, finding);
    gf_markup(out, "' id='%s'%s><summary><span class='tag %s'>%s</span>", finding->fingerprint,
              open ? " open" : "", gf_level_name(finding->level), finding->rule);
    gf_markup(out, "<span class=message>%s</span>", finding->message);
    if (finding->transport != NULL)
        gf_markup(out, "<span class=tag>%s</span>", finding->transport);
    gf_text_add(out, "</summary>\n");
    if (reason != NULL)
        gf_markup(out, "<p>Reason: %s</p>", reason);
    gf_html_finding(out, finding, report);
    gf_text_add(out, "</details>\n");
}

/* Each cause's findings stand together, and only its first may start open. */
static void write_findings(gf_text *out, const gf_report *report, const gf_html_filters *filters)
{
    gf_cause_rows rows = gf_causes_list(report);
    if (report->findings.count > 1)
        gf_html_causes(out, report, filters, &rows);
    if (report->findings.count > 0)
        gf_text_add(out, "<h2>Findings</h2>\n");
    for (size_t row = 0; row < rows.count; row++) {
        write_card(out, report, rows.items[row].first, row < MOST_OPEN, NULL, filters);
        for (size_t i = 0; i < rows.items[row].others.count; i++)
            write_card(out, report, rows.items[row].others.items[i], false, NULL, filters);
    }
    gf_causes_clear(&rows);
}

static void write_unconfirmed(gf_text *out, const gf_report *report)
{
    if (report->unconfirmed.count > 0)
        gf_text_add(out, "<h2>Seen once, and not again</h2>\n");
    for (size_t i = 0; i < report->unconfirmed.count; i++)
        write_card(out, report, report->unconfirmed.items[i], false, NULL, NULL);
}

static void write_aside(gf_text *out, const gf_report *report, const char *title, const char *key)
{
    const json_t *list = json_object_get(report->extra, key);
    if (json_array_size(list) > 0)
        gf_markup(out, "<h2>%s</h2>\n", title);
    for (size_t i = 0; i < json_array_size(list); i++) {
        gf_finding *finding = gf_finding_from_json(json_array_get(list, i));
        /* The lines of a fixed finding are those of the earlier commit, not of today's files. */
        const gf_report *sources = strcmp(key, "fixed") == 0 ? &(gf_report){0} : report;
        if (finding != NULL)
            write_card(out, sources, finding, false, gf_json_get(json_array_get(list, i), "reason"),
                       NULL);
        gf_finding_free(finding);
    }
}

static void write_result(gf_text *out, const gf_standing *standing)
{
    if (standing->found > 0) {
        gf_text_add(out, "<span class='tag error'>");
        gf_write_count(out, standing->found, "finding");
    } else if (standing->hidden > 0) {
        gf_text_printf(out, "<span class='tag warning'>%zu known", standing->hidden);
    } else {
        gf_text_add(out, standing->checked ? "<span class='tag held'>none found"
                                           : "<span class=tag>not checked");
    }
    gf_text_add(out, "</span>");
}

static void write_rules(gf_text *out, const gf_report *report)
{
    gf_text_add(out, "<h2>What was and was not checked</h2><div class='card scroll'><table>\n"
                     "<tr><th>rule<th>broken when<th class=count>put to the test<th>result\n");
    const gf_rule *rule = NULL;
    const char *command = gf_json_get(report->extra, "command");
    bool is_scan = command != NULL && strcmp(command, "scan") == 0;
    for (size_t i = 0; (rule = report->rules(i)) != NULL; i++) {
        if (is_scan && rule->languages == NULL)
            continue;
        gf_standing standing = gf_summary_standing(report, rule);
        gf_markup(out, "<tr><td><code>%s</code><td>%s<td class=count>", rule->id, rule->summary);
        if (standing.checked)
            gf_write_count(out, rule->languages ? report->stats.files : standing.tests,
                           rule->languages ? "file" : "time");
        gf_text_add(out, "<td>");
        write_result(out, &standing);
        gf_text_add(out, "\n");
    }
    gf_text_add(out, "</table></div>\n");
}

static void write_replayed(gf_text *out, const json_t *list)
{
    if (json_array_size(list) == 0)
        return;
    gf_text_add(out, "<h2>Replayed</h2><div class='card scroll'><table>\n"
                     "<tr><th>file<th>outcome<th>why\n");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        gf_markup(out, "<tr><td><code>%s</code><td>%s<td>%s\n", gf_json_get(entry, "path"),
                  gf_summary_outcome(gf_json_get(entry, "outcome")), gf_json_get(entry, "reason"));
    }
    gf_text_add(out, "</table></div>\n");
}

void gf_write_html(gf_text *out, const gf_report *report, const gf_style *style)
{
    (void)style;
    char *verdict = gf_summary_verdict(report);
    gf_html_filters filters = gf_html_filters_make(report);
    write_head(out, verdict, &filters);
    write_header(out, report, verdict);
    write_notices(out, "error", &report->errors);
    write_findings(out, report, &filters);
    write_notices(out, "warning", &report->warnings);
    write_unconfirmed(out, report);
    write_aside(out, report, "Older than this change", "older");
    write_aside(out, report, "Fixed by this change", "fixed");
    write_aside(out, report, "Known to the baseline", "known");

    const json_t *targets = json_object_get(report->extra, "targets");
    gf_html_coverage(out, json_object_get(report->extra, "coverage"), NULL);
    for (size_t i = 0; i < json_array_size(targets); i++)
        gf_html_coverage(out, json_object_get(json_array_get(targets, i), "coverage"),
                         gf_json_get(json_array_get(targets, i), "label"));
    write_rules(out, report);
    write_replayed(out, json_object_get(report->extra, "replayed"));
    gf_text_add(out, "</main>\n</html>\n");
    free(verdict);
    gf_html_filters_clear(&filters);
}
