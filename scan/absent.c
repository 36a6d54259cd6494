/* The scanner of a build that had no tree-sitter. */
#include "scan/scan.h"

bool gf_scan_available(void)
{
    return false;
}

void gf_scan(const gf_strings *paths, const gf_scan_options *options, gf_report *report)
{
    (void)paths;
    (void)options;
    gf_strings_add(&report->errors,
                   "this build cannot scan, because tree-sitter could not be fetched: install npm, "
                   "or set GF_TARBALLS to a folder that holds its tarballs, and build again");
}
