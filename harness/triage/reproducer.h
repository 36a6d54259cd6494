/* Scenarios in files. */
#ifndef GF_TRIAGE_REPRODUCER_H
#define GF_TRIAGE_REPRODUCER_H

#include "harness/model/document.h"

/* `about` is as for gf_document_write(). */
GF_MUST_USE bool gf_reproducer_save(const char *path, const gf_scenario *scenario,
                                    const gf_policy *policy, const json_t *about, gf_error *error);

/* Reads a reproducer or an engine's input into an empty `scenario`, which then fits the policy.
 * Unless `about` is NULL it gets the notes, or NULL; the caller releases them. */
GF_MUST_USE gf_loading gf_reproducer_load(const char *path, const gf_policy *policy,
                                          gf_scenario *scenario, json_t **about, gf_error *error);

/* The same for a reproducer's JSON. */
GF_MUST_USE gf_loading gf_reproducer_read(json_t *document, const gf_policy *policy,
                                          gf_scenario *scenario, gf_error *error);

#endif
