/* The end of a suspect: a confirmed finding, an intermittent one, or a doubt. */
#ifndef GF_TRIAGE_CONCLUDE_H
#define GF_TRIAGE_CONCLUDE_H

#include "harness/triage/triage.h"

/* Both return the fingerprint of the finding that the case comes to, which the triage owns, or
 * NULL. */

/* For a shrunk case. `whole` says whether the shrinking came to its end. */
const char *gf_conclude(gf_triage *triage, gf_case *subject, const gf_suspect *suspect, bool whole);
/* For a case that has failed, and then passed. */
const char *gf_conclude_unsteady(gf_triage *triage, gf_case *subject, const gf_suspect *suspect);

/* Sets the deadline of the runs to come, and takes back that the last ones were cut. */
void gf_triage_allow(gf_triage *triage, gf_checker *checker, double deadline);
bool gf_triage_is_cut(const gf_triage *triage, const gf_case *subject);

#endif
