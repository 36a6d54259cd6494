/* What the judges saw go wrong in one run. A symptom becomes a rule only once its scenario is
 * shrunk, since the same symptom has different causes. */
#ifndef GF_MODEL_VERDICT_H
#define GF_MODEL_VERDICT_H

#include "base/memory.h"
#include "base/rule.h"
#include "base/text.h"

typedef enum gf_symptom {
    GF_SYMPTOM_GAINED,   /* a handler ran outside the grant */
    GF_SYMPTOM_REFUSED,  /* a request that had to run was turned down */
    GF_SYMPTOM_UNSERVED, /* or got no answer, after some other request */
    GF_SYMPTOM_OFFERED,
    GF_SYMPTOM_UNAUTHENTICATED,
    GF_SYMPTOM_OVER_BUDGET,
    GF_SYMPTOM_BLOCKED,
    GF_SYMPTOM_REPLAYED,
    GF_SYMPTOM_MISNAMED, /* a handler was told of another session */
    GF_SYMPTOM_MISMATCH,
    GF_SYMPTOM_VALUE, /* a value differs from the solo run's */
    GF_SYMPTOM_ENVIRONMENT,
    GF_SYMPTOM_RACE,
    GF_SYMPTOM_DEADLOCK,
    GF_SYMPTOM_CRASH,
    GF_SYMPTOM_TIMEOUT,
    GF_SYMPTOMS,
} gf_symptom;

typedef struct gf_violation {
    gf_symptom symptom;
    unsigned step;
    int request, tool, transport; /* indexes, or -1 */
    bool granted_something;       /* the step was allowed some tool */
    bool untaken;                 /* the step ended without taking the request */
    bool abandoned; /* and it had taken an earlier one, which is the adapter's fault */
    unsigned count; /* handler runs; for MISNAMED, the session told plus 1 */
    uint64_t site;  /* of a race or a crash: tells one from another in the same build */
    /* Cut short if need be. `name` is the tool, source, argument, key or variable. */
    char name[80], found[80], expected[80];
} gf_violation;

/* At most one violation of each symptom, name and site for a step. It starts zeroed. */
typedef GF_ARRAY(gf_violation) gf_verdict;

/* In the order of gf_rule_at(). */
typedef enum gf_property {
    GF_GRANT_WIDENED,
    GF_SESSION_BLEED,
    GF_STALE_GRANT,
    GF_GRANTED_REFUSED,
    GF_ADVERTISED_UNGRANTED,
    GF_DELEGATION_LEAK,
    GF_UNAUTHENTICATED_DISPATCH,
    GF_BUDGET_EXCEEDED,
    GF_BLOCKED_ARGUMENT,
    GF_REQUEST_REPLAYED,
    GF_WRONG_SESSION,
    GF_LOOP_STALLED,
    GF_TRANSPORT_MISMATCH,
    GF_PROFILE_BLEED,
    GF_DATA_RACE,
    GF_DEADLOCK,
    GF_CRASH,
    GF_TIMEOUT,
    GF_DYNAMIC_RULES,
} gf_property;

enum { GF_STATES = 4096 };

/* How often each rule was put to a test that it could have failed. */
typedef struct gf_checks {
    uint64_t counts[GF_DYNAMIC_RULES];
} gf_checks;

/* Copies the three strings, each of which may be NULL, and adds the violation unless its like is
 * there already. */
void gf_verdict_add(gf_verdict *verdict, gf_violation violation, const char *name,
                    const char *found, const char *expected);
void gf_verdict_clear(gf_verdict *verdict);

gf_rule_list gf_dynamic_rule_at;

#endif
