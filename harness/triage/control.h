/* The positive controls. A gateway that refuses everything breaks no rule about grants, so without
 * them a broken adapter would pass. */
#ifndef GF_TRIAGE_CONTROL_H
#define GF_TRIAGE_CONTROL_H

#include "harness/triage/checker.h"

/* Runs each control alone in a fresh process. An error says which step to look at. */
GF_MUST_USE bool gf_controls_pass(gf_checker *checker, gf_strings *warnings, gf_error *error);

#endif
