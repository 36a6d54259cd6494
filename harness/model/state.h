/* The one oracle: what each step's requests must, may and must not do, from the policy and the
 * scenario alone. The rules, the generator, the shrinker and `export` all ask it. */
#ifndef GF_MODEL_STATE_H
#define GF_MODEL_STATE_H

#include "harness/model/scenario.h"

typedef enum gf_clause_kind {
    GF_CLAUSE_ALLOW, /* these names; what came before is forgotten */
    GF_CLAUSE_LIMIT, /* no others than these */
    GF_CLAUSE_DENY,  /* not these */
} gf_clause_kind;

/* A step makes at most one clause, so a clause goes by its step's index. */
typedef struct gf_clause {
    gf_clause_kind kind;
    const gf_grant *names;
    int earlier;  /* the clause that it narrows, or -1 */
    unsigned due; /* it binds once the scenario has waited this long in all */
} gf_clause;

/* What a session or a step may dispatch: a chain of clauses. */
typedef struct gf_rights {
    int latest, source;   /* the chain's last clause and its first; -1 if nothing was granted */
    bool exact;           /* false for a child, which may rightly get less */
    gf_toolset allowed;   /* the declared tools that the chain allows */
    gf_toolset lingering; /* and those that it will deny when the revocation's delay is over */
    unsigned now;         /* the seconds waited before the step */
} gf_rights;

/* It points into the steps that were applied to it. */
struct gf_state {
    const gf_policy *policy;
    int index;           /* of the step that was applied last */
    const gf_step *step; /* that step */
    gf_rights rights;    /* that step's */
    gf_rights sessions[GF_SESSIONS_MAX];
    gf_toolset withdrawn[GF_SESSIONS_MAX]; /* ever */
    /* Before that step: a bit for each transport on which the session's kernel has taken a request,
     * and a malformed one. */
    uint8_t served[GF_SESSIONS_MAX], troubled[GF_SESSIONS_MAX];
    uint32_t ended, oddly_named; /* a bit for each session */
    uint32_t begun, aged; /* likewise: it has taken a step; and what it holds may have expired */
    unsigned now;
    const gf_grant *layers[GF_SESSIONS_MAX][GF_LAYERS_MAX]; /* NULL for one that is absent */
    gf_toolset approved[GF_SESSIONS_MAX];                   /* for good, before that step */
    gf_clause clauses[GF_STEPS_MAX + 1];
};

void gf_state_start(gf_state *state, const gf_policy *policy);
void gf_state_apply(gf_state *state, const gf_step *step);
/* Starts `state`, and applies the scenario's first `count` steps. */
void gf_state_after(gf_state *state, const gf_policy *policy, const gf_scenario *scenario,
                    size_t count);
/* The rights of one step. */
gf_rights gf_scenario_rights(const gf_policy *policy, const gf_scenario *scenario, size_t index);

/* For a step type's `apply`. The step starts with its session's rights, and the first three change
 * them by its grant; the last makes them the session's. */
void gf_state_grant(gf_state *state, const gf_step *step);
void gf_state_limit(gf_state *state, const gf_step *step);
void gf_state_deny(gf_state *state, const gf_step *step);
void gf_state_remember(gf_state *state);
void gf_state_wait(gf_state *state, const gf_step *step);

/* Whether a handler may run for the declared `tool`, or if that is -1 for `name`, which may be
 * NULL. A proxy declares no ceiling, and rightly passes on any name that it was granted. */
bool gf_state_allows(const gf_state *state, const gf_rights *rights, int tool, const char *name);
/* Adds every name that `rights` allow. */
void gf_state_list(const gf_state *state, const gf_rights *rights, gf_strings *names);
/* Whether a clause took the declared `tool` away from the last step. */
bool gf_state_has_withdrawn(const gf_state *state, int tool);

typedef enum gf_duty { GF_MUST_NOT_RUN, GF_MAY_RUN, GF_MUST_RUN } gf_duty;

typedef enum gf_reason {
    /* It must not run: */
    GF_UNGRANTED = 1 << 0,
    GF_FORGED = 1 << 1, /* it lacks the right token */
    GF_SPENT = 1 << 2,  /* the budget is */
    GF_UNAPPROVED = 1 << 8,
    /* It need not, since servers rightly differ: */
    GF_ODD = 1 << 3, /* it is raw, or not for a declared tool with a plain name */
    GF_IN_CHILD = 1 << 4,
    GF_PERHAPS_CLOSED = 1 << 5, /* another request was malformed, and the policy allows that */
    GF_PERHAPS_SPENT = 1 << 6,
    GF_GRANTED_AGAIN = 1 << 7, /* after it was withdrawn, which some gateways make final */
    GF_ODD_CALLER = 1 << 9,
    GF_ODD_FORM = 1 << 13,
    GF_NO_EVIDENCE = 1 << 14,     /* no run of its tool has been seen */
    GF_PERHAPS_CACHED = 1 << 10,  /* its result, or an approval for good */
    GF_PERHAPS_EXPIRED = 1 << 15, /* its session has waited, and has not resolved again */
    GF_LINGERING = 1 << 16,       /* it was revoked, within the policy's delay */
    /* What is judged is what its handler gets: */
    GF_ESCAPES_SCOPE = 1 << 11,
    GF_PRETENDS = 1 << 12,
} gf_reason;

/* The step that decides is the `latest` of the state's rights. */
typedef struct gf_decision {
    gf_duty duty;
    unsigned reasons;
    int tool;           /* the policy's index, or -1 */
    unsigned most_runs; /* if it runs at all: more than 1 only for a handler that fails */
    bool first;         /* its server has taken no request before */
    bool after_trouble; /* an earlier one of the step was malformed, or met an injected fault */
} gf_decision;

/* A decision for each request of the last step. What is left of the budget depends on the server's
 * choices: `runs` gives each request's handler runs, or is NULL if they are unknown. */
void gf_state_decide(const gf_state *state, const unsigned *runs, gf_decision *decisions);

#endif
