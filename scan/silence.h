/* Comments that silence a finding. */
#ifndef GF_SILENCE_H
#define GF_SILENCE_H

#include "scan/findings.h"

/* Drops the findings that `module`'s comments silence, and warns of each comment that is wrong or
 * silences nothing. */
void gf_silence(const gf_module *module, gf_suspects *suspects, gf_report *report);

#endif
