/* The stages of reading a reproducer, and what its reader and writer share. */
#ifndef GF_DOCUMENT_H
#define GF_DOCUMENT_H

#include "harness/scenario/reproducer.h"

enum { GF_REPRODUCER_FORMAT = 1 };
#define GF_LAUNCH_PROFILE "launch"

/* Fills `scenario` with just what `document` says. */
GF_MUST_USE gf_loading gf_document_read(json_t *document, const gf_policy *policy,
                                        gf_scenario *scenario, gf_error *error);
/* Says why gf_scenario_fit() would change what that scenario means, if it would. */
GF_MUST_USE gf_loading gf_document_check(const gf_scenario *scenario, const gf_policy *policy,
                                         gf_error *error);

#endif
