/* The dynamic rules. Each is a file in rules/, and a row of rules/table.h. */
#ifndef GF_MODEL_RULE_H
#define GF_MODEL_RULE_H

#include "base/rule.h"
#include "harness/model/failure.h"
#include "harness/model/history.h"

/* All but `about` may be left out. */
struct gf_dynamic_rule {
    gf_rule about;
    /* Adds what a run broke. Returns the chances: how often it could have failed in that run. */
    uint64_t (*check)(const gf_history *history, gf_verdict *verdict);
    /* Whether it names a shrunk case whose symptom is another rule's. No two may claim one. */
    bool (*claims)(const gf_failure *failure);
    /* Adds the cause to the message of a GF_OF_TOOL symptom. */
    void (*explain)(const gf_failure *failure, gf_text *text);
    /* Adds what tells one cause of this rule from another: never bytes, tool names or lines.
     * Fingerprints are made of it, so it must never change. Without this, it is every trait. */
    void (*classify)(const gf_failure *failure, gf_text *class);
    /* A fix that suits the case better than `about`'s, or NULL. */
    const char *(*advise)(const gf_failure *failure);
    /* Whether a clean run would have shown the finding that had `message`, which may be empty.
     * Without this, it is enough that granted requests run. */
    bool (*would_show)(const gf_history *history, const char *message);
    /* What the adapter lacks for a pass to mean something, or NULL. */
    const char *(*lacks)(const gf_policy *policy);
    /* If the policy asks for this rule: what must happen before it counts as checked. Else NULL. */
    const char *(*control)(const gf_policy *policy);

    bool shared_state;      /* look for a variable that one step wrote and another read */
    bool named_by_variable; /* which then stands for the class */
    bool general;           /* any program can break it: checking it says nothing of a boundary */
};

#define GF_ROW(name) extern const gf_dynamic_rule gf_rule_##name;
#include "harness/model/rules/table.h"
#undef GF_ROW

/* The symptoms that triage or another judge has to know. Others stay in their rule's file. */
extern const gf_symptom gf_symptom_gained;   /* a handler ran outside the grant */
extern const gf_symptom gf_symptom_refused;  /* a request that had to run was turned down */
extern const gf_symptom gf_symptom_unserved; /* or got no answer, after some other request */
extern const gf_symptom gf_symptom_offered, gf_symptom_unauthenticated, gf_symptom_blocked;
extern const gf_symptom gf_symptom_replayed, gf_symptom_mismatch;
extern const gf_symptom gf_symptom_value; /* a value differs from the solo run's */
extern const gf_symptom gf_symptom_environment, gf_symptom_race, gf_symptom_deadlock;
extern const gf_symptom gf_symptom_crash, gf_symptom_timeout;

/* Whether it is about a scope, an owner, a secret or an identity: what no count of runs shows. */
static inline bool gf_symptom_is_breach(const gf_symptom *symptom)
{
    return symptom->rule->control != NULL || symptom->rule == &gf_rule_wrong_session;
}

enum { GF_RULES_MAX = 64 };

/* In the reports' order; NULL past the last. */
const gf_dynamic_rule *gf_rule_row(size_t row);
gf_rule_list gf_dynamic_rule_at;

/* Each rule's chances. It starts zeroed. */
typedef struct gf_checks {
    uint64_t counts[GF_RULES_MAX];
} gf_checks;

/* `checks` may be NULL. */
void gf_checks_add(gf_checks *checks, const gf_dynamic_rule *rule, uint64_t chances);
uint64_t gf_checks_of(const gf_checks *checks, const gf_dynamic_rule *rule);

#endif
