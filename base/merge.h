/* One report from several: the scan's and each target's. Beside the campaign's fields, `extra` has
 *
 *   "scan"     {"root", "paths", "all", "complete"}
 *   "targets"  [{"name", "label", "root", "commit", "interpreter", "checks", "transports"}]
 *
 * A target with a label, its name in grantfence.yml, has fingerprints that start with "LABEL/". */
#ifndef GF_BASE_MERGE_H
#define GF_BASE_MERGE_H

#include "base/report.h"

/* Moves the findings, messages and counts of `part` to `whole`, and clears `part`. */
void gf_report_merge(gf_report *whole, gf_report *part);
/* The same for one target's campaign. `label` may be NULL. */
void gf_report_merge_target(gf_report *whole, gf_report *part, const char *label);

/* What follows the label, or NULL if `fingerprint` is another target's. `label` may be NULL. */
const char *gf_fingerprint_within(const char *fingerprint, const char *label);
bool gf_finding_is_static(const gf_finding *finding, const gf_report *report);
/* The folder that the paths of `finding` start from, or NULL if the report does not say. */
const char *gf_finding_root(const gf_finding *finding, const gf_report *report);
/* Whether `list`, which may be NULL, holds the string `word`. */
bool gf_list_has(const json_t *list, const char *word);
/* The first object of `list` whose `key` is `value`, or NULL. */
json_t *gf_list_find(const json_t *list, const char *key, const char *value);

/* Whether `finding` is `earlier`, which is a finding's JSON or a baseline's entry, in another file.
 */
bool gf_finding_has_moved(const json_t *earlier, const gf_finding *finding);
/* Whether `entry`, which version 0.1.0 wrote of a static finding, is `finding` in other words: the
 * same rule, about the same name in the same file. */
bool gf_finding_was_reworded(const json_t *entry, const gf_finding *finding);

#endif
