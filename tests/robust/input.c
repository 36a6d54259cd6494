#include "tests/robust/input.h"

#include <stdio.h>
#include <stdlib.h>

#include "reports/format.h"

const char *input_file(const char *name, const uint8_t *data, size_t size)
{
    FILE *file = fopen(name, "wb");
    if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
        perror(name);
        abort();
    }
    return name;
}

void render_report(gf_report *report)
{
    for (const gf_report_format *format = gf_format_table; format->name != NULL; format++) {
        gf_text text = {0};
        format->write(&text, report, &(gf_style){0});
        assert(gf_bytes_are_text(gf_text_bytes(&text)));
        gf_text_clear(&text);
    }
    gf_report_clear(report);
}
