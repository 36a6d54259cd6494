/* Faults come in families: the same line copied to each transport and to the hint, the same gap for
 * each way that a reply can fail. Trying these at once, and not by chance, makes two seeds report
 * the same findings, which a baseline depends on. */
#ifndef GF_SIBLINGS_H
#define GF_SIBLINGS_H

#include "harness/triage/case.h"

/* The scenarios one change away from a shrunk case. The caller clears each, and frees `items`. */
gf_scenarios gf_case_siblings(const gf_case *subject);
/* If an `offer` step broke: the scenario with a request for that tool in the step's place. */
gf_scenarios gf_offer_as_dispatch(const gf_checker *checker, const gf_scenario *scenario,
                                  const gf_violation *violation);

#endif
