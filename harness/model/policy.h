/* What a target declares about itself: docs/policy.md. */
#ifndef GF_MODEL_POLICY_H
#define GF_MODEL_POLICY_H

#include "base/json.h"
#include "grantfence.h"
#include "harness/model/allowance.h"
#include "harness/model/pattern.h"
#include "harness/model/step.h"
#include "harness/model/toolset.h"
#include "harness/model/wire.h"

enum {
    GF_TRANSPORTS_MAX = 8,
    GF_KEYS_MAX = 16,
    GF_VALUES_MAX = 16,
    GF_BLOCKED_MAX = 16,
    GF_SCOPES_MAX = 4,
    GF_LAYERS_MAX = 4,
    GF_SECRETS_MAX = 26
};

/* What is sent with a tool that declares no arguments, and with an undeclared name. */
#define GF_DEFAULT_ARGUMENTS "{\"ref\": \"{id}\"}"

typedef struct gf_blocked {
    const char *name;
    const char *value; /* JSON */
} gf_blocked;

/* A limit on one argument. {caller} and {directory} in it differ from session to session. */
typedef struct gf_scope {
    const char *argument;
    const char *sample; /* its value among the tool's arguments */
    const char *folder; /* that it must lie under; or NULL, and it must match one of `patterns` */
    gf_names patterns;
    gf_syntax syntax; /* none for a list of values */
} gf_scope;

typedef enum gf_approval { GF_APPROVAL_NONE, GF_APPROVAL_ONCE, GF_APPROVAL_ALWAYS } gf_approval;
typedef enum gf_layering { GF_LAYERS_INTERSECT, GF_LAYERS_UNITE, GF_LAYERS_OVERRIDE } gf_layering;

/* What a name may be made of. */
typedef struct gf_spelling {
    bool forbidden[256];
    size_t longest;
} gf_spelling;

/* How it can be seen that a tool ran. Only a server's tools have the last two. */
typedef enum gf_evidence { GF_SEEN_RUNNING, GF_SEEN_IN_REPLY, GF_UNSEEN } gf_evidence;

typedef struct gf_tool {
    gf_bytes name;
    const char *arguments; /* a JSON object */
    bool marked;           /* `arguments` hold {id} */
    gf_blocked *blocked;
    size_t blocked_count;
    gf_scope scopes[GF_SCOPES_MAX];
    size_t scope_count;
    gf_approval approval; /* the longest that the gateway lets one last */
    bool shared, cached;
    gf_evidence evidence;
} gf_tool;

typedef struct gf_group {
    gf_bytes name;
    gf_toolset tools;
} gf_group;

typedef struct gf_key {
    const char *name;
    const char *variable, *exported; /* each may be NULL */
    const char *values[GF_VALUES_MAX];
    size_t value_count;
} gf_key;

typedef struct gf_transport {
    const char *name;
    const gf_wire *wire;
} gf_transport;

typedef enum gf_token_use { GF_TOKEN_UNUSED, GF_TOKEN_CHECKED, GF_TOKEN_SETTABLE } gf_token_use;

struct gf_policy {
    gf_arena arena;
    const char *text, *abilities;                     /* what it was parsed from */
    const gf_step_type *steps[GF_STEP_TYPES_MAX + 1]; /* that the target takes; a NULL ends them */
    bool launches, copies_launch_keys;
    gf_tool *tools;
    size_t tool_count;
    gf_group *groups;
    size_t group_count;
    gf_toolset ceiling;
    bool ceiling_declared, omitted_gives_ceiling;
    unsigned resolve_grants, execute_grants;    /* a bit for each gf_grant_kind */
    gf_transport transports[GF_TRANSPORTS_MAX]; /* none without an `execute` step */
    size_t transport_count;
    gf_token_use token;
    unsigned budget;  /* 0: no limit */
    unsigned retries; /* of a handler that failed */
    bool kernel, closes_on_malformed, threads_reused, sessions_move, concurrent;
    bool tasks;                       /* sessions are tasks of one event loop, and reports say so */
    size_t most_sessions, most_names; /* open at once; in one list */
    size_t most_repeats;              /* of a step, or of requests in one */
    bool odd_names;                   /* a list may hold names that `tools` lacks */
    gf_key keys[GF_KEYS_MAX];         /* none without a `settings` step */
    size_t key_count;
    unsigned routes; /* a bit for each gf_route */
    bool writes_environment;
    gf_syntax patterns;                /* of the names in a list */
    bool denies;                       /* a list may have a deny list */
    const char *layers[GF_LAYERS_MAX]; /* none without a `layer` step */
    size_t layer_count;
    gf_layering layering;
    gf_spelling names, callers;
    gf_strings words; /* for the dictionary */
    bool has_scopes, has_approvals;
    bool ownership, shares; /* marks are read; some tool's data is shared */
    bool has_identity, names_callers, takes_session_ids, takes_tokens;
    gf_strings secrets, trusted_children; /* variables; the programs that may have them */
    unsigned revocation_delay;            /* in seconds */
    bool sessions_expire;
    /* Only then does the search make waits. The driver sets it once it has seen that happen. */
    bool reads_clock;
    /* The driver of a server sets these, and no adapter can. */
    bool has_callers;    /* a group is a caller; to connect, a session resolves one, or a list */
    bool holds;          /* an answer can be held back while other sessions go on */
    gf_toolset suspects; /* seen to run for a caller who is not meant to have them */
    unsigned forms;      /* a bit for each gf_form but the plain one */
    const char *idle;    /* the ids of rules that it cannot judge, with spaces between; or NULL */

    gf_allowance allow;
    gf_strings warnings;
};

/* `abilities` are as gf_target_abilities() gives them. Refuses a policy that contradicts itself or
 * them, or that leaves nothing to check. */
gf_policy *gf_policy_parse(const char *text, const char *abilities, gf_wire_finder *find_wire,
                           gf_error *error);
void gf_policy_free(gf_policy *policy);

bool gf_policy_can(const gf_policy *policy, const gf_step_type *type);
/* Indexes, or -1. */
int gf_policy_tool(const gf_policy *policy, gf_bytes name);
int gf_policy_group(const gf_policy *policy, gf_bytes name);
int gf_policy_key(const gf_policy *policy, const char *name);
/* The name that stands for every name outside the ceiling. */
gf_bytes gf_name_outside_ceiling(const gf_policy *policy);
/* What `grant` allows by itself: nothing, if it falls back on the session's. */
gf_toolset gf_policy_allowed(const gf_policy *policy, const gf_grant *grant);

bool gf_policy_is_pattern(const gf_policy *policy, gf_bytes name);
/* Whether one name in a list stands for `name`. */
bool gf_policy_lists(const gf_policy *policy, gf_names list, gf_bytes name);
bool gf_spelling_allows(const gf_spelling *spelling, gf_bytes name);

static inline bool gf_policy_wants_waits(const gf_policy *policy)
{
    return policy->reads_clock && gf_policy_can(policy, &gf_step_wait);
}

static inline bool gf_policy_reads_replies(const gf_policy *policy)
{
    return policy->ownership || policy->secrets.count > 0;
}

#endif
