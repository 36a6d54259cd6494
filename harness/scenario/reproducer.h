/* A scenario as a file that people read and edit: docs/scenarios.md. */
#ifndef GF_REPRODUCER_H
#define GF_REPRODUCER_H

#include "harness/scenario/scenario.h"

/* `about` is an object of notes (rule, target, commit, seed...) that running it ignores, or NULL.
 * The format and our version are added. */
GF_MUST_USE bool gf_reproducer_save(const char *path, const gf_scenario *scenario,
                                    const gf_policy *policy, const json_t *about, gf_error *error);
/* Adds what that would save. */
void gf_reproducer_write(gf_text *text, const gf_scenario *scenario, const gf_policy *policy,
                         const json_t *about);

typedef enum gf_loading {
    GF_LOADED,
    GF_INAPPLICABLE, /* sound, but it needs a tool, step or transport that the policy lacks */
    GF_UNREADABLE,   /* damaged, or of a newer format */
} gf_loading;

/* Reads a reproducer or an engine's input into an empty `scenario`, which then fits the policy.
 * Unless `about` is NULL it gets the notes, or NULL; the caller releases them. */
GF_MUST_USE gf_loading gf_reproducer_load(const char *path, const gf_policy *policy,
                                          gf_scenario *scenario, json_t **about, gf_error *error);

#endif
