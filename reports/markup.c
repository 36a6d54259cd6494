#include "reports/markup.h"

#include <stdarg.h>
#include <string.h>

static const char *const entities[][2] = {
    {"&", "&amp;"},
    {"<", "&lt;"},
    {">", "&gt;"},
    {"\"", "&quot;"},
    {"'", "&#39;"},
    /* Valid UTF-8, but no XML parser takes them. */
    {"\xef\xbf\xbe", "\\xef\\xbf\\xbe"},
    {"\xef\xbf\xbf", "\\xef\\xbf\\xbf"},
};

static void add_escaped(gf_text *out, const char *string)
{
    gf_text safe = {0};
    gf_text_sanitize(&safe, string);
    for (const char *at = safe.data; *at != '\0';) {
        size_t i = 0;
        while (i < GF_COUNT(entities) && strncmp(at, entities[i][0], strlen(entities[i][0])) != 0)
            i++;
        if (i == GF_COUNT(entities)) {
            gf_text_append(out, at++, 1);
        } else {
            gf_text_add(out, entities[i][1]);
            at += strlen(entities[i][0]);
        }
    }
    gf_text_clear(&safe);
}

void gf_markup(gf_text *out, const char *pattern, ...)
{
    va_list strings;
    va_start(strings, pattern);
    for (const char *hole = NULL; (hole = strstr(pattern, "%s")) != NULL; pattern = hole + 2) {
        const char *string = va_arg(strings, const char *);
        gf_text_append(out, pattern, (size_t)(hole - pattern));
        add_escaped(out, string ? string : "");
    }
    gf_text_add(out, pattern);
    va_end(strings);
}
