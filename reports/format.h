/* The table of report formats, and what their writers share. */
#ifndef GF_FORMAT_H
#define GF_FORMAT_H

#include "base/report.h"

/* How text should look. The other formats ignore it. */
typedef struct gf_style {
    bool colour;
    bool brief;            /* the summary alone */
    bool errors_elsewhere; /* they are on standard error, so only say that there are some */
} gf_style;

typedef void gf_writer(gf_text *out, const gf_report *report, const gf_style *style);

typedef struct gf_report_format {
    const char *name; /* NULL ends the table */
    const char *extension;
    gf_writer *write;
} gf_report_format;

extern const gf_report_format gf_format_table[];
gf_writer gf_write_text, gf_write_json, gf_write_sarif, gf_write_junit, gf_write_html;

const gf_report_format *gf_format_find(const char *name);
/* The format that a file's name suggests; text if none. */
const gf_report_format *gf_format_of(const char *path);

/* One finding, as the text report shows it. */
void gf_write_finding(gf_text *out, const gf_finding *finding, const gf_style *style);
/* Adds `string` made safe for a terminal, with `indent` before each line but the first, and a
 * newline at the end. */
void gf_write_indented(gf_text *out, const char *string, const char *indent);
/* Adds `document` and a newline, and releases it. */
void gf_write_document(gf_text *out, json_t *document);

#endif
