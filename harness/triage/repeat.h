/* Telling a known fault again in a run or two, where shrinking takes dozens. */
#ifndef GF_TRIAGE_REPEAT_H
#define GF_TRIAGE_REPEAT_H

#include "harness/triage/triage.h"

/* Whether `suspect` still fails once it is cut down to what some finding needs, or reads a
 * finding's variable. */
bool gf_is_repeat(gf_triage *triage, gf_checker *checker, const gf_failure *suspect);

#endif
