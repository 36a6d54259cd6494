/* Static analysis of Python, TypeScript, JavaScript and C source. None of it is ever run. */
#ifndef GF_SCAN_H
#define GF_SCAN_H

#include <string.h>

#include "base/report.h"

/* It starts zeroed. The scan only borrows the strings. */
typedef struct gf_scan_options {
    bool all;        /* report the less certain findings too, as notes */
    unsigned jobs;   /* 0: one for each core */
    double deadline; /* by gf_clock_now(); 0: none. Files not reached go under `unchecked`. */
    /* Findings' paths are relative to this folder. NULL: to the folder scanned if there is just
     * one path (a file's own folder), else as they were named. */
    const char *root;
    gf_strings exclude; /* patterns, as in a .gitignore at the top of each scanned folder */
    /* The user's own words, such as "entitlement", "workspace" and "realm". */
    gf_strings grant_words, session_words, scope_words;
    gf_strings *boundary; /* if set, gets the files that resolve, dispatch and check, best first */
} gf_scan_options;

/* The static rules, in any build. */
gf_rule_list gf_scan_rule_at;

/* False in a build without the parsers. gf_scan() then adds an error that says how to get them. */
bool gf_scan_available(void);

/* Scans files and folders as one project. Adds the findings to `report`, most certain first, and
 * counts the files. A path that cannot be read, or no source file at all, goes under `errors`; a
 * file that was skipped or parsed only in part, under `warnings`; source in another language, under
 * `unchecked`. */
void gf_scan(const gf_strings *paths, const gf_scan_options *options, gf_report *report);

#define GF_SCAN_OUT_OF_TIME "(out of time)"

/* Whether the scan that filled `report` left some files for want of time. */
static inline bool gf_scan_ran_out_of_time(const gf_report *report)
{
    for (size_t i = 0; i < report->unchecked.count; i++)
        if (strstr(report->unchecked.items[i], GF_SCAN_OUT_OF_TIME) != NULL)
            return true;
    return false;
}

/* Marks each static finding of `report` that one of its dynamic findings confirms. */
void gf_scan_confirm(gf_report *report);

#endif
