/* All that one command learned. */
#ifndef GF_REPORT_H
#define GF_REPORT_H

#include "base/finding.h"
#include "base/rule.h"

typedef GF_ARRAY(gf_finding *) gf_findings;

enum { GF_EXIT_CLEAN, GF_EXIT_FINDINGS, GF_EXIT_UNTRUSTED };

/* It starts zeroed and owns what it holds. */
typedef struct gf_report {
    gf_rule_list *rules; /* those that findings may name; needed only to compare or write it */
    gf_findings findings;
    gf_findings unconfirmed; /* seen once, and never again */
    gf_strings unchecked;    /* rule ids, and whatever else the run could not look at */
    gf_strings warnings;     /* worth knowing, but no reason to distrust the run */
    gf_strings errors;       /* the run could not be made or trusted */
    struct {
        uint64_t scenarios, schedules, requests, files;
        double seconds;
    } stats;
    json_t *extra; /* further top-level fields of the JSON report; NULL until there is one */
} gf_report;

/* Takes `finding`. Returns false, and frees it, if one with its fingerprint is there already. One
 * that `passed` earlier takes the place of one that did not. */
bool gf_findings_add(gf_findings *findings, gf_finding *finding);
const gf_finding *gf_findings_find(const gf_findings *findings, const char *fingerprint);
void gf_findings_clear(gf_findings *findings);
/* `known` holds a baseline's fingerprints. */
bool gf_finding_is_new(const gf_finding *finding, const gf_strings *known);

/* Takes `value`. */
void gf_report_set(gf_report *report, const char *key, json_t *value);
/* The list under `key` in `extra`, made if need be. The report keeps it. */
json_t *gf_report_list(gf_report *report, const char *key);
int gf_report_status(const gf_report *report);
void gf_report_clear(gf_report *report);

#endif
