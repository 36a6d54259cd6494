/* Each function's summary: first from its own code, on every core, and then along the calls. */
#ifndef GF_SCAN_SUMMARY_H
#define GF_SCAN_SUMMARY_H

#include "scan/analysis/value.h"

void gf_project_summarise(gf_project *project);
/* The read of the current profile or session that a value is, or that the function it calls makes
 * for its result. NULL if there is none. */
const gf_value *gf_value_scope_read(const gf_value *value);

/* Whether that read is few calls away. Far down, it is more often for a path to log to. */
bool gf_value_reads_scope_nearby(const gf_value *value);

#endif
