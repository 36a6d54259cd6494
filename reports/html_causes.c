/* The page's table of causes, and its filters. With no script, those are radio buttons and rules of
 * style. Users' text never gets into a rule: each choice goes by its number.
 */
#include <stdlib.h>
#include <string.h>

#include "reports/html.h"
#include "reports/markup.h"
#include "reports/summary.h"

static char *folder_of(const gf_finding *finding)
{
    const char *path = finding->place.path ? finding->place.path : "";
    const char *slash = strchr(path + (*path == '/'), '/');
    return slash ? gf_format("%.*s", (int)(slash + 1 - path), path) : gf_strdup("(top)");
}

gf_html_filters gf_html_filters_make(const gf_report *report)
{
    gf_html_filters filters = {0};
    for (size_t i = 0; i < report->findings.count; i++) {
        char *folder = folder_of(report->findings.items[i]);
        gf_strings_add(&filters.rules, report->findings.items[i]->rule);
        gf_strings_add(&filters.folders, folder);
        free(folder);
    }
    return filters;
}

void gf_html_filters_clear(gf_html_filters *filters)
{
    gf_strings_clear(&filters->rules);
    gf_strings_clear(&filters->folders);
}

void gf_html_classes(gf_text *out, const gf_html_filters *filters, const gf_finding *finding)
{
    char *folder = folder_of(finding);
    gf_text_printf(out, " listed r%d f%d", gf_strings_find(&filters->rules, finding->rule),
                   gf_strings_find(&filters->folders, folder));
    free(folder);
}

static void write_style(gf_text *out, char letter, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gf_text_printf(out, "main:has(#%c%zu:checked) .listed:not(.%c%zu) { display: none; }\n",
                       letter, i, letter, i);
}

void gf_html_filter_style(gf_text *out, const gf_html_filters *filters)
{
    write_style(out, 'r', filters->rules.count);
    write_style(out, 'f', filters->folders.count);
}

static void write_choices(gf_text *out, const gf_report *report, const char *title,
                          const gf_strings *choices)
{
    gf_text_printf(out, "<dt>%s<dd><label><input type=radio name=%s checked> all</label>\n", title,
                   title);
    for (size_t i = 0; i < choices->count; i++) {
        const gf_rule *rule = gf_rule_find(report->rules, choices->items[i]);
        gf_text_printf(out, "<label><input type=radio name=%s id=%c%zu> ", title, *title, i);
        gf_markup(out, "%s", choices->items[i]);
        if (rule != NULL)
            gf_text_printf(out, " <b>%zu</b>", gf_summary_standing(report, rule).found);
        gf_text_add(out, "</label>\n");
    }
}

static void write_row(gf_text *out, const gf_html_filters *filters, const gf_cause_row *row)
{
    gf_strings cells = gf_summary_cause(row);
    gf_text_add(out, "<tr class='cause");
    gf_html_classes(out, filters, row->first);
    for (size_t i = 1; i < row->rules.count; i++)
        gf_text_printf(out, " r%d", gf_strings_find(&filters->rules, row->rules.items[i]));
    gf_markup(out, "'><td><a href='#%s'>%s</a><td><code class=where>%s</code><td>%s<td>",
              row->first->fingerprint, cells.items[0], cells.items[1], cells.items[2]);
    gf_markup(out, "<span class='tag%s'>%s</span>\n", row->proven ? " error" : "", cells.items[3]);
    gf_strings_clear(&cells);
}

void gf_html_causes(gf_text *out, const gf_report *report, const gf_html_filters *filters,
                    const gf_cause_rows *rows)
{
    gf_text_add(out, "<h2>");
    gf_write_count(out, rows->count, "cause");
    gf_text_add(out, "</h2><div class='card scroll causes'><table>\n<tr>");
    for (size_t i = 0; i < GF_CAUSE_COLUMNS; i++)
        gf_markup(out, "<th>%s", gf_cause_titles[i]);
    for (size_t i = 0; i < rows->count; i++)
        write_row(out, filters, &rows->items[i]);
    gf_text_add(out, "</table></div>\n<div class='card filters'><dl>");
    write_choices(out, report, "rule", &filters->rules);
    write_choices(out, report, "folder", &filters->folders);
    gf_text_add(out, "</dl></div>\n");
}
