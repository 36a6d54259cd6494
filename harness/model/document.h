/* A scenario as JSON that people read and edit: docs/scenarios.md. */
#ifndef GF_MODEL_DOCUMENT_H
#define GF_MODEL_DOCUMENT_H

#include "harness/model/scenario.h"

/* Format 2 adds "before". A reproducer without that is written as format 1. */
enum { GF_REPRODUCER_FORMAT = 2 };
#define GF_LAUNCH_PROFILE "launch"

/* `about` is an object of notes (rule, target, commit, seed...) that running it ignores, or NULL.
 * The format and our version are added. */
void gf_document_write(gf_text *text, const gf_scenario *scenario, const gf_policy *policy,
                       const json_t *about);

typedef enum gf_loading {
    GF_LOADED,
    GF_INAPPLICABLE, /* sound, but it needs a tool, step or transport that the policy lacks */
    GF_UNREADABLE,   /* damaged, or of a newer format */
} gf_loading;

/* Fills `scenario` with just what `document` says. */
GF_MUST_USE gf_loading gf_document_read(json_t *document, const gf_policy *policy,
                                        gf_scenario *scenario, gf_error *error);
/* Says why gf_scenario_fit() would change what that scenario means, if it would. */
GF_MUST_USE gf_loading gf_document_check(const gf_scenario *scenario, const gf_policy *policy,
                                         gf_error *error);

#endif
