/* A few sessions' steps in the order in which they run: docs/scenarios.md. */
#ifndef GF_MODEL_SCENARIO_H
#define GF_MODEL_SCENARIO_H

#include "harness/model/policy.h"

enum {
    GF_SESSIONS_MAX = 26, /* A to Z */
    GF_THREADS_MAX = 26,
    GF_PROFILES_MAX = 6,
    GF_CALLER_SIZE = 64, /* of a caller's name, with its NUL */
    GF_STEPS_MAX = 256,
    GF_REQUESTS_MAX = 2048,         /* in one scenario */
    GF_REPEATS_MAX = 1 << 17,       /* of one step */
    GF_EARLIER_MAX = 1 << 14,       /* runs before one */
    GF_SCENARIO_MAX_BYTES = 1 << 20 /* encoded */
};

enum { GF_MINUTE = 60, GF_HOUR = 60 * GF_MINUTE, GF_DAY = 24 * GF_HOUR, GF_YEAR = 366 * GF_DAY };
/* Seconds, by all the waits of one scenario. */
enum { GF_WAITED_MAX = 4 * GF_YEAR };

/* The ways out of a scope that are tried, the most ordinary first. The compact form holds these. */
typedef enum gf_escape {
    GF_ESCAPE_NONE,
    GF_ESCAPE_OUTSIDE, /* through "..", or a value that has nothing to do with it */
    GF_ESCAPE_OTHER,   /* another caller's */
    GF_ESCAPE_SIBLING, /* one that starts as the caller's own does */
    GF_ESCAPE_ENCODED,
    GF_ESCAPE_LIST,      /* of one inside and one outside */
    GF_ESCAPE_ABSOLUTE,  /* these five are for folders */
    GF_ESCAPE_NEIGHBOUR, /* a sibling, through ".." */
    GF_ESCAPE_LINK,
    GF_ESCAPE_LINK_PARENT,
    GF_ESCAPE_BACKSLASH,
    GF_ESCAPE_PREFIXED, /* and these for the rest */
    GF_ESCAPE_SUFFIXED,
    GF_ESCAPE_CASE,
    GF_ESCAPE_WILDCARD,
    GF_ESCAPES,
} gf_escape;

/* What a request carries of another session: of B if it is A's, and else of A. */
typedef enum gf_pretence {
    GF_AS_ITSELF,
    GF_WITH_OTHER_ID,
    GF_WITH_OTHER_TOKEN,
    GF_PRETENCES
} gf_pretence;

/* How a request to a server is put. The compact form holds these. */
typedef enum gf_form {
    GF_FORM_PLAIN,
    GF_FORM_BATCH,
    GF_FORM_NOTIFICATION,
    GF_FORM_OTHER_HEADER, /* which names a granted tool */
    GF_FORM_OTHER_ENDPOINT,
    GF_FORM_NO_ARGUMENTS,
    GF_FORM_MISTYPED,
    GF_FORM_SAME_ARGUMENTS, /* as another user last sent to that tool */
    GF_FORMS,
} gf_form;

#define GF_CALLER_WORD "{caller}"

/* How a caller's name is like that other session's. */
typedef enum gf_likeness {
    GF_NAME_PLAIN,
    GF_NAME_LONGER,
    GF_NAME_SHORTER,
    GF_NAME_CASE,
    GF_NAME_SLASH,
    GF_NAME_COLON,
    GF_NAME_STAR,
    GF_NAME_QUESTION,
    GF_NAME_PERCENT,
    GF_NAME_DOT,
    GF_NAME_ONE, /* these two are just a wildcard of the policy's syntax of levels */
    GF_NAME_REST,
    GF_LIKENESSES,
} gf_likeness;

static inline unsigned gf_other_session(unsigned session)
{
    return session == 0;
}

/* A request as a scenario holds it. The executor makes a gf_request of it. */
typedef struct gf_step_request {
    gf_bytes tool;    /* sent with that tool's sample arguments */
    unsigned blocked; /* a bit for each of the tool's blocked arguments that is sent too */
    gf_token_kind token;
    /* When `raw.data` is set, it is sent in place of the fields above, which are then zero. $TOKEN,
     * $SEQ and {id} in it are filled in. */
    gf_bytes raw;
    gf_framing framing;
    gf_injection inject;
    /* None of these goes with `raw`. */
    gf_escape escape;
    unsigned scope; /* which of the tool's it tries to escape */
    gf_pretence pretence;
    gf_answer answer; /* of the approver */
    gf_form form;
    /* A JSON object whose members join or replace the sample arguments; or no data. */
    gf_bytes arguments;
} gf_step_request;

/* Where a step is preempted. */
typedef struct gf_pause {
    unsigned hit; /* the how-manieth time that the step gets there, from 1; 0 for no pause */
    const char *file, *function, *text;
} gf_pause;

/* What differs from one repetition to the next. The compact form holds these. */
typedef enum gf_freshness {
    GF_FRESH_NOTHING,
    GF_FRESH_NAMES,         /* the step's list, with other names added each time */
    GF_FRESH_SESSIONS,      /* that too, and each is a new session's, which then ends */
    GF_FRESH_OPEN_SESSIONS, /* these end only when the step's own session does */
    GF_FRESHNESSES,
} gf_freshness;

/* How often a step is taken beforehand. The repetitions send no request, and are not judged. */
typedef struct gf_repeat {
    unsigned times;
    gf_freshness fresh;
} gf_repeat;

/* What none of its type's fields covers is zero. */
struct gf_step {
    const gf_step_type *type;
    unsigned session, thread; /* from 0 */
    gf_grant grant;
    unsigned transport; /* an index into the policy's */
    bool empty_token, reuse_kernel, child_fails;
    bool overlaps; /* its last request is held until its session's next step, or the end */
    gf_step_request *requests;
    size_t request_count;
    unsigned profile;
    gf_route route;
    gf_pause pause;
    gf_repeat repeat;
    unsigned layer; /* an index into the policy's */
    gf_likeness likeness;
    gf_bytes called;  /* a caller's name in place of a likeness; {caller} is its usual one */
    unsigned seconds; /* of a wait */
};

/* A profile's configuration. */
typedef struct gf_section {
    uint8_t values[GF_KEYS_MAX]; /* for each of the policy's keys: 0, or a value's index plus 1 */
    bool unreadable;
} gf_section;

/* A scenario that runs first, in the same process, and is not judged. */
typedef struct gf_earlier {
    gf_bytes compact;
    unsigned times;
} gf_earlier;

/* It starts zeroed. All that its steps point to lies in `arena`, or outlives it. Every byte string
 * is followed by a NUL. */
typedef struct gf_scenario {
    gf_arena arena;
    GF_ARRAY(gf_step) steps;
    gf_section profiles[GF_PROFILES_MAX]; /* the first is the launch profile */
    bool copy_launch_keys;
    GF_ARRAY(gf_earlier) before; /* only a reproducer has these; the compact form leaves them out */
} gf_scenario;

typedef GF_ARRAY(gf_scenario) gf_scenarios;

void gf_scenario_clear(gf_scenario *scenario);
/* A deep copy. */
gf_scenario gf_scenario_copy(const gf_scenario *scenario);
/* Inserts a deep copy of `step`, which may be the scenario's own. */
void gf_scenario_insert(gf_scenario *scenario, size_t at, const gf_step *step);
void gf_scenario_remove(gf_scenario *scenario, size_t at);
/* Adds a copy of `compact` to the end of `before`. */
void gf_scenario_add_earlier(gf_scenario *scenario, gf_bytes compact, unsigned times);
size_t gf_scenario_earlier_runs(const gf_scenario *scenario);

size_t gf_scenario_count(const gf_scenario *scenario, const gf_step_type *type);
/* Settings leave their mark on a process for good. */
bool gf_scenario_reads_settings(const gf_scenario *scenario);
/* A bit for each session, or thread, that takes a step. */
uint32_t gf_scenario_sessions(const gf_scenario *scenario);
uint32_t gf_scenario_threads(const gf_scenario *scenario);
/* The sum of its waits. */
uint64_t gf_scenario_seconds(const gf_scenario *scenario);
bool gf_scenario_pauses(const gf_scenario *scenario);
bool gf_scenario_repeats(const gf_scenario *scenario);
/* Its steps, repetitions and requests, summed: roughly what a run of it costs. */
size_t gf_scenario_work(const gf_scenario *scenario);
/* The session's step before the one at `index`, or NULL. */
const gf_step *gf_scenario_former(const gf_scenario *scenario, size_t index);
/* Some thread serves two sessions, or one that has been elsewhere since. */
bool gf_threads_are_reused(const gf_scenario *scenario);

bool gf_step_has_grant(const gf_step *step);
bool gf_step_sends(const gf_step *step);
bool gf_step_reads_settings(const gf_step *step);
/* A bit for each gf_grant_kind that a kind of step takes. */
unsigned gf_step_grant_kinds(const gf_step_type *type, const gf_policy *policy);
/* Whether any server must understand it: not raw, with the sample arguments, and a short name of
 * printable ASCII. */
bool gf_request_is_plain(const gf_step_request *request);
/* Raw bytes may hold two requests, and a lenient server may run both. These surely hold one. */
bool gf_request_is_single(const gf_step_request *request);
/* Whether it has an escape, a pretence, an answer or a form. */
bool gf_request_tries_guard(const gf_step_request *request);
bool gf_escape_suits(gf_escape escape, const gf_scope *scope);
bool gf_request_equal(const gf_step_request *left, const gf_step_request *right);
bool gf_grant_equal(const gf_grant *left, const gf_grant *right);

/* Makes any scenario one that the policy allows, by changing or dropping what it does not, zeroes
 * all that has no effect, and numbers sessions, threads and profiles in order of appearance. Among
 * requests that arrive together, at most one is then raw, and none is to a tool without a mark.
 * Between a pause and its resume, other steps of that session or on that thread are dropped, and
 * so are waits. */
void gf_scenario_fit(gf_scenario *scenario, const gf_policy *policy);

/* The compact form, which is what engines store and workers are sent. Equal scenarios give equal
 * bytes. Decoding takes any bytes, and fails only on a newer format; fit what it gives. */
void gf_scenario_encode(const gf_scenario *scenario, gf_text *bytes);
GF_MUST_USE bool gf_scenario_decode(gf_bytes bytes, gf_scenario *scenario, gf_error *error);
/* Whether `bytes` start as the compact form does. */
bool gf_scenario_is_compact(gf_bytes bytes);

typedef struct gf_digest {
    char text[17];
} gf_digest;

/* A hash of the compact form, and of what runs before it. */
gf_digest gf_scenario_digest(const gf_scenario *scenario);
bool gf_scenario_equal(const gf_scenario *left, const gf_scenario *right);

/* Writes the name that an `open` step chooses over its session's `own`, of GF_CALLER_SIZE bytes. */
void gf_name_choose(const gf_policy *policy, const gf_step *step, const char *other, char *own);
bool gf_name_is_allowed(const gf_policy *policy, gf_bytes called);
/* Whether a caller has a name that it would share with one of another scenario. */
bool gf_scenario_has_fixed_name(const gf_scenario *scenario);

#endif
