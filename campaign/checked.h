/* The baseline's record of what was checked, so that a run which checks less is not a pass. It is
 * a list of {"target", "command", "rules", "transports"}; "target" is a label, or left out. */
#ifndef GF_CAMPAIGN_CHECKED_H
#define GF_CAMPAIGN_CHECKED_H

#include "base/report.h"

/* `checked` may be NULL. */
GF_MUST_USE bool gf_checked_validate(const json_t *checked, gf_error *error);
/* Adds an error for each target of `report` that has lost a rule or a transport. A `lenient`
 * record, of format 1, also lists rules for which the adapter lacks a step. */
void gf_checked_compare(const json_t *checked, const char *command, bool lenient,
                        gf_report *report);
/* Makes the record say what `report` checked, and tells of what it gives up. */
void gf_checked_record(json_t *checked, const char *command, const gf_report *report,
                       gf_strings *warnings);

#endif
