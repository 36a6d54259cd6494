/* Findings that one change would mend. */
#ifndef GF_BASE_CAUSES_H
#define GF_BASE_CAUSES_H

#include "base/report.h"

/* Gives every finding a `cause`. A static one takes that of a run which confirms it, or stops at
 * its line. */
void gf_causes_assign(gf_report *report);

typedef struct gf_cause_row {
    const gf_finding *first;
    GF_ARRAY(const gf_finding *) others;
    gf_strings rules, transports;
    bool proven; /* by a run */
} gf_cause_row;

typedef GF_ARRAY(gf_cause_row) gf_cause_rows;

/* The proven ones first, then by level. They point into `report`. */
gf_cause_rows gf_causes_list(const gf_report *report);
void gf_causes_clear(gf_cause_rows *rows);

#endif
