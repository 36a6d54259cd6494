/* Any bytes can be scanned as Python, TypeScript or C, and each finding has a place. */
#include <string.h>

#include "cli/catalog.h"
#include "scan/scan.h"
#include "tests/robust/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gf_strings paths = {0}, boundary = {0};
    gf_report report = {.rules = gf_rule_at};
    /* Parsing in the wrong language would spend the run in tree-sitter's error recovery. */
    bool is_c = memmem(data, size, "#include", strlen("#include")) != NULL;
    bool is_script = memmem(data, size, "export ", strlen("export ")) != NULL;
    const char *name = is_c ? "gateway.c" : is_script ? "gateway.ts" : "gateway.py";
    gf_strings_add(&paths, input_file(name, data, size));
    gf_scan(&paths, &(gf_scan_options){.all = true, .jobs = 1, .boundary = &boundary}, &report);
    for (size_t i = 0; i < report.findings.count; i++)
        assert(report.findings.items[i]->place.path && report.findings.items[i]->place.line > 0);
    render_report(&report);
    gf_strings_clear(&boundary);
    gf_strings_clear(&paths);
    return 0;
}
