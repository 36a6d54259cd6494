#include "reports/format.h"

#include <stdlib.h>
#include <string.h>

const gf_report_format gf_format_table[] = {
    {"text", ".txt", gf_write_text},     {"json", ".json", gf_write_json},
    {"sarif", ".sarif", gf_write_sarif}, {"junit", ".xml", gf_write_junit},
    {"html", ".html", gf_write_html},    {0},
};

const gf_report_format *gf_format_find(const char *name)
{
    for (const gf_report_format *format = gf_format_table; format->name != NULL; format++)
        if (strcmp(format->name, name) == 0)
            return format;
    return NULL;
}

const gf_report_format *gf_format_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const gf_report_format *format = gf_format_table; dot && format->name; format++)
        if (strcasecmp(format->extension, dot) == 0)
            return format;
    return gf_format_find("text");
}

void gf_write_indented(gf_text *out, const char *string, const char *indent)
{
    gf_text safe = {0};
    gf_text_sanitize(&safe, string);
    while (safe.size > 0 && safe.data[safe.size - 1] == '\n')
        safe.size--;
    char *line_break = gf_format("\n%s", indent);
    gf_text_replace(out, gf_text_bytes(&safe), "\n", line_break);
    gf_text_add(out, "\n");
    free(line_break);
    gf_text_clear(&safe);
}

void gf_write_document(gf_text *out, json_t *document)
{
    char *dumped =
        json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(9) | JSON_ENSURE_ASCII);
    gf_text_printf(out, "%s\n", dumped);
    free(dumped);
    json_decref(document);
}
