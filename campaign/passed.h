/* The baseline's record of what passed. Each is a scenario as in a reproducer, with "target", a
 * label, and "except", what went wrong in it in the words of gf_verdict_spell(). Both may be left
 * out.
 */
#ifndef GF_CAMPAIGN_PASSED_H
#define GF_CAMPAIGN_PASSED_H

#include "harness/model/scenario.h"
#include "harness/model/verdict.h"

/* The caller releases what each of these returns. */

json_t *gf_passed_write(const gf_scenario *scenario, const gf_policy *policy,
                        const gf_verdict *verdict);
/* Fills an empty `scenario`, and returns its "except". NULL if the policy no longer allows it. */
json_t *gf_passed_read(const json_t *record, const gf_policy *policy, gf_scenario *scenario);
/* The records of the target called `label`, which may be NULL; or with `own` false, all the others.
 */
json_t *gf_passed_of(const json_t *records, const char *label, bool own);

/* `records` may be NULL. */
GF_MUST_USE bool gf_passed_validate(const json_t *records, gf_error *error);

#endif
