/* The readers of a policy's larger parts. Each takes the whole document. */
#ifndef GF_MODEL_POLICY_PARTS_H
#define GF_MODEL_POLICY_PARTS_H

#include "harness/model/policy.h"

/* Tools, groups and the ceiling. */
GF_MUST_USE bool gf_policy_read_tools(gf_policy *policy, json_t *document, gf_error *error);
GF_MUST_USE bool gf_policy_read_settings(gf_policy *policy, json_t *document, gf_error *error);

/* Sets `bits` from a list of `words`, which must not be empty. No list leaves them alone. */
GF_MUST_USE bool gf_policy_read_choices(const json_t *list, const char *const *words,
                                        unsigned *bits, gf_error *error);
/* A copy that the policy owns. Passes NULL through. */
const char *gf_policy_keep(gf_policy *policy, const char *string);

/* A tool's scopes, approval and ownership, from its own `details`. */
GF_MUST_USE bool gf_policy_read_guards(gf_policy *policy, gf_tool *tool, const json_t *details,
                                       gf_error *error);
/* Patterns, deny lists, layers, the spelling of names, identity, ownership, secrets and time. */
GF_MUST_USE bool gf_policy_read_boundary(gf_policy *policy, json_t *document, gf_error *error);

#endif
