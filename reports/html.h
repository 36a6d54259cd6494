/* The parts of the HTML page. */
#ifndef GF_HTML_H
#define GF_HTML_H

#include "base/report.h"

/* What is below a finding's heading: its lanes, its source and what to do. */
void gf_html_finding(gf_text *out, const gf_finding *finding, const gf_report *report);
/* A chart of `coverage` over time, and the lines never reached. `label` may be NULL. */
void gf_html_coverage(gf_text *out, const json_t *coverage, const char *label);

#endif
