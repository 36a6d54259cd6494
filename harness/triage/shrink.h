/* Shrinking aims at one scenario for each cause, not only at a small one: a finding is named and
 * fingerprinted from it, so two seeds must arrive at the same kind of scenario. */
#ifndef GF_SHRINK_H
#define GF_SHRINK_H

#include "harness/triage/case.h"

/* Tries the few small scenarios that most suspects come down to. False if none fails. */
bool gf_shrink_guess(gf_case *subject);
/* As far as the finding's name and class depend on it. */
void gf_shrink(gf_case *subject);
/* What only makes it easier to read, and so is done once for each finding. */
void gf_shrink_polish(gf_case *subject);

/* The passes. */
void gf_shrink_steps(gf_case *subject);
void gf_shrink_requests(gf_case *subject);
void gf_simplify_steps(gf_case *subject);
void gf_simplify_grants(gf_case *subject);
void gf_simplify_requests(gf_case *subject);
void gf_simplify_profiles(gf_case *subject);
void gf_simplify_waits(gf_case *subject);
/* Each to the least that fails, in up to `runs` runs. */
void gf_shrink_waits(gf_case *subject, unsigned runs);
/* These move to the most ordinary grant or profiles that still fail, even if those are larger. */
void gf_promote_grant(gf_case *subject);
void gf_promote_profiles(gf_case *subject);
void gf_shrink_keys(gf_case *subject);

/* The first leaves a history with room to spare, so that steps can go. The second cuts it down. */
void gf_loosen_history(gf_case *subject);
void gf_shrink_history(gf_case *subject);
/* The first drops repetitions, or makes them plainer. The second finds the least count that fails.
 */
void gf_simplify_repeats(gf_case *subject);
void gf_shrink_repeats(gf_case *subject);

#endif
