/* Making the finding for a shrunk case. */
#ifndef GF_TRIAGE_FINDING_H
#define GF_TRIAGE_FINDING_H

#include "harness/triage/triage.h"

/* With all but its reproducer. `observer` may be NULL, and then nothing is run. */
gf_finding *gf_case_finding(const gf_case *subject, gf_checker *observer);
/* Gives the finding the line to fix, and its `cause`. */
void gf_case_locate(const gf_case *subject, gf_checker *observer, gf_finding *finding);
/* Whether it fails in a fresh process with no short cut and longer limits. */
bool gf_case_confirm(gf_case *subject);

/* Saves the case in the corpus's `folder`, unless `path` holds it already, and tells the finding
 * where it is. It overwrites no other scenario. */
GF_MUST_USE bool gf_case_store(const gf_triage *triage, const gf_case *subject, const char *folder,
                               const char *path, gf_finding *finding, gf_error *error);

#endif
