/* Naming a shrunk scenario by its cause: whatever is still in it is needed. */
#ifndef GF_MODEL_FAILURE_H
#define GF_MODEL_FAILURE_H

#include "harness/model/state.h"
#include "harness/model/verdict.h"

struct gf_failure {
    const gf_policy *policy;
    const gf_scenario *scenario;
    const gf_violation *violation;
};

typedef enum gf_trait {
    GF_TRAIT_IMPLICIT = 1 << 0, /* the failing step has no explicit grant */
    GF_TRAIT_REUSED = 1 << 1,
    GF_TRAIT_MOVED = 1 << 2,
    GF_TRAIT_KERNEL = 1 << 3,
    GF_TRAIT_PAUSED = 1 << 4,
    GF_TRAIT_LOOKUP = 1 << 5,
    GF_TRAIT_IN_CHILD = 1 << 6,
    GF_TRAIT_CHILD_FAILS = 1 << 7,
    GF_TRAIT_MALFORMED = 1 << 8,
    GF_TRAIT_FRAMING = 1 << 9,
    GF_TRAIT_EMPTY_TOKEN = 1 << 10,
    GF_TRAIT_HANDLER_FAILS = 1 << 11,
    GF_TRAIT_HUGE_RESULT = 1 << 12,
    GF_TRAIT_UNENCODABLE_RESULT = 1 << 13,
    GF_TRAIT_REPLY_FAILS = 1 << 14,
    GF_TRAIT_UNLOADABLE = 1 << 15,
    GF_TRAIT_UNREADABLE = 1 << 16,
    GF_TRAIT_LAUNCHER = 1 << 17,
    GF_TRAIT_UNSCOPED = 1 << 18,
    GF_TRAIT_HOME = 1 << 19,
    GF_TRAIT_STEPS = 1 << 20, /* kinds of step that have a `need` */
    GF_TRAIT_EARLIER = 1 << 21,
    GF_TRAIT_DENY = 1 << 22,
    GF_TRAIT_REPEATED = 1 << 23,
} gf_trait;

const gf_step *gf_failure_step(const gf_failure *failure);
/* The grant that the failing step's rights start from, or NULL. */
const gf_grant *gf_failure_grant(const gf_failure *failure);
unsigned gf_failure_traits(const gf_failure *failure);

/* Whose grant was in the wrong place. */
typedef enum gf_origin {
    GF_FROM_ITSELF, /* or no grant can cause the symptom */
    GF_FROM_OTHER_SESSION,
    GF_FROM_EARLIER,
    GF_FROM_CHILD,
} gf_origin;

gf_origin gf_failure_origin(const gf_failure *failure);
/* The failing step ran or offered a tool that had been taken from its session. */
bool gf_failure_uses_withdrawn(const gf_failure *failure);
/* For a symptom's `follows_grant`. */
bool gf_failure_always(const gf_failure *failure);

const gf_dynamic_rule *gf_failure_rule(const gf_failure *failure);
/* What tells this cause from others of its rule. The caller frees it. */
char *gf_failure_class(const gf_failure *failure);
/* Adds a word for each of its traits that is in `mask`. */
void gf_class_add_traits(const gf_failure *failure, unsigned mask, gf_text *class);
/* For a rule's `classify`: every trait, and the shape of the grant. */
void gf_class_add_grant(const gf_failure *failure, gf_text *class);
/* For a rule's `classify`: that a request was malformed, or else what troubled the server. */
void gf_class_add_trouble(const gf_failure *failure, gf_text *class);
/* For a rule's `classify`, where no trait tells its causes apart. */
void gf_class_add_nothing(const gf_failure *failure, gf_text *class);
/* Adds what production must do to reach it. */
void gf_failure_needs(const gf_failure *failure, gf_strings *needs);

#endif
