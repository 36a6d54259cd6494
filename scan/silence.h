/* Comments that silence a finding. */
#ifndef GF_SILENCE_H
#define GF_SILENCE_H

#include "scan/findings.h"

/* Drops those of the module's candidates that its comments silence, and warns of each comment that
 * is wrong or silences nothing. */
void gf_silence(const gf_module *module, gf_candidates *candidates, gf_report *report);

#endif
