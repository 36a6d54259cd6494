/* Naming a shrunk scenario by its cause: whatever is still in it is needed. */
#ifndef GF_NAME_H
#define GF_NAME_H

#include "harness/triage/case.h"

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
    GF_TRAIT_HANDLER_FAILS = 1 << 11, /* these four are in the order of gf_injection */
    GF_TRAIT_HUGE_RESULT = 1 << 12,
    GF_TRAIT_UNENCODABLE_RESULT = 1 << 13,
    GF_TRAIT_REPLY_FAILS = 1 << 14,
    GF_TRAIT_UNLOADABLE = 1 << 15,
    GF_TRAIT_UNREADABLE = 1 << 16,
    GF_TRAIT_LAUNCHER = 1 << 17,
    GF_TRAIT_UNSCOPED = 1 << 18,
    GF_TRAIT_HOME = 1 << 19,
} gf_trait;

unsigned gf_case_traits(const gf_case *subject);
gf_property gf_case_rule(const gf_case *subject);
/* What tells this cause from others of its rule: never bytes, tool names or lines. Fingerprints
 * are made of it, so its words must never change. The caller frees it. */
char *gf_case_class(const gf_case *subject);
/* Adds what production must do to reach it. */
void gf_case_needs(const gf_case *subject, gf_strings *needs);

#endif
