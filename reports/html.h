/* The parts of the HTML page. */
#ifndef GF_HTML_H
#define GF_HTML_H

#include "base/causes.h"

/* What is below a finding's heading: its lanes, its source and what to do. */
void gf_html_finding(gf_text *out, const gf_finding *finding, const gf_report *report);
/* A chart of `coverage` over time, and the lines never reached. `label` may be NULL. */
void gf_html_coverage(gf_text *out, const json_t *coverage, const char *label);

/* What the findings can be narrowed by. */
typedef struct gf_html_filters {
    gf_strings rules, folders;
} gf_html_filters;

gf_html_filters gf_html_filters_make(const gf_report *report);
void gf_html_filters_clear(gf_html_filters *filters);
void gf_html_filter_style(gf_text *out, const gf_html_filters *filters);
/* Adds the classes by which the filters know `finding`, each after a space. */
void gf_html_classes(gf_text *out, const gf_html_filters *filters, const gf_finding *finding);
/* The table, and under it the filters with the counts by rule. */
void gf_html_causes(gf_text *out, const gf_report *report, const gf_html_filters *filters,
                    const gf_cause_rows *rows);

#endif
