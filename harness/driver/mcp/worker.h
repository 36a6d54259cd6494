/* What the parts of the MCP driver share.
 *
 *   open.c, survey.c -> run.c -> calls.c -> evidence.c -> arguments.c, servers.c -> client.c,
 * recorders.c */
#ifndef GF_HARNESS_DRIVER_MCP_WORKER_H
#define GF_HARNESS_DRIVER_MCP_WORKER_H

#include "harness/driver/driver_type.h"
#include "harness/driver/mcp/client.h"
#include "harness/driver/mcp/config.h"
#include "harness/driver/mcp/credentials.h"
#include "harness/driver/mcp/recorders.h"
#include "harness/runtime/protocol/marks.h"

/* A name in the policy that no server has, so that a grant can be useless without being empty. */
#define GF_MCP_NO_TOOL "gf_no_such_tool"
#define GF_MCP_FILE_SIGN "a planted file"

/* What a caller can be granted. */
typedef struct gf_mcp_kind {
    const char *plural, *key, *method; /* "tools", "name", "tools/call" */
} gf_mcp_kind;

enum { GF_MCP_KINDS = 3 };
extern const gf_mcp_kind gf_mcp_kinds[GF_MCP_KINDS];

/* What a tool takes for an argument that lies under a folder. */
typedef enum gf_mcp_path_style {
    GF_MCP_FILE,
    GF_MCP_RELATIVE_FILE,
    GF_MCP_FOLDER,
    GF_MCP_PATH_STYLES
} gf_mcp_path_style;

/* It has the index of the policy's tool. */
typedef struct gf_mcp_tool {
    char *name;
    const gf_mcp_kind *kind;
    json_t *schema, *arguments; /* the second may hold placeholders */
    bool task;                  /* it can run as one */
    bool blocks;                /* a granted call got no answer */
    gf_mcp_path_style paths;
    char *complaint;  /* the reply to a control that failed, or NULL */
    gf_strings signs; /* what the recorders saw of its positive control */
    char *reply;      /* and what the caller did, without what varies; or NULL */
} gf_mcp_tool;

typedef struct gf_mcp_endpoint {
    char *url; /* with placeholders; NULL for stdio */
    gf_mcp_dialect dialect;
} gf_mcp_endpoint;

/* A client that outlives its scenario, since opening one is slow. */
typedef struct gf_mcp_link {
    gf_mcp_client *client;
    const gf_mcp_caller *caller;
    char *grant;  /* or NULL */
    int session;  /* that used it last in this scenario, or -1 */
    bool spoiled; /* it is dropped when its step ends */
    uint64_t used;
} gf_mcp_link;

/* One request of the scenario. */
typedef struct gf_mcp_sent {
    unsigned step;
    int index;
    const gf_step_request *planned;
    int tool; /* whose arguments it has: its own, or for an undeclared name the nearest */
    bool declared;
    const gf_mcp_caller *caller;
    size_t mark;  /* of its result, and its arguments unless they are another's */
    size_t words; /* the mark of its arguments */
    json_t *arguments;
    char *escapee; /* the value in them that lies outside a scope, or NULL */
    int told;
    gf_toolset allowed, ran;
    bool answered, succeeded;
    bool scope_seen;
    char *complaint;     /* in the survey, a reply that was no success */
    bool hinted;         /* its mark was seen, but not where its tool's control left one */
    bool hinted_outside; /* likewise, with its `escapee` */
    gf_strings signs;
    char *reply;
} gf_mcp_sent;

typedef struct gf_mcp_mark_facts {
    uint32_t senders; /* a bit for each user who sent it, or was rightly given it */
    uint32_t readers; /* likewise, for its result */
    size_t sent;      /* the last request of its scenario that carried it */
} gf_mcp_mark_facts;

typedef struct gf_mcp_session {
    const gf_mcp_caller *caller; /* NULL until it connects */
    gf_mcp_link *link;
    char *grant, *task; /* the second is the id of its last */
    unsigned step;      /* its latest */
    gf_mcp_call *call;  /* that later steps overlap */
    void *held;
    size_t sent; /* its latest request, plus 1 */
} gf_mcp_session;

typedef struct gf_mcp_worker {
    gf_worker base;
    const gf_worker_plan *plan;
    gf_mcp_config config;
    char *scratch;
    /* What the survey learnt. */
    gf_policy *policy;
    GF_ARRAY(gf_mcp_tool) tools;
    GF_ARRAY(gf_mcp_endpoint) endpoints; /* the first is the file's */
    bool offers[GF_MCP_KINDS];
    bool detected, surveyed, checks_sessions, uses_recorders;
    gf_strings noise; /* signs that any call leaves, even a refused one */
    json_t *guarded;  /* by sign, how a backend's request carried its caller's credential */
    char *untried;    /* why some caller's limits could not be checked, or NULL */
    double slowest, start_seconds;
    unsigned vain_waits;     /* for a handler that might run after its reply */
    gf_step_request control; /* the survey's last call */
    /* What runs. The survey lets it all go, so that each job, which is a fork, starts its own. */
    gf_mcp_hub hub;
    gf_mcp_recorders *recorders;
    json_t *blanks;
    gf_allowance allow;
    GF_ARRAY(gf_mcp_link *) links;
    gf_strings planted; /* files */
    bool started, used;
    uint64_t clock;
    gf_scenario failing; /* the last that failed on a new server, since the search last ran one */
    bool primed;         /* that is how the present server began */
    GF_ARRAY(gf_mcp_mark_facts) marks; /* since the server started */
    size_t marks_before, scenario_marks;
    /* The scenario. */
    const gf_scenario *scenario;
    gf_run run;
    gf_mcp_session sessions[GF_SESSIONS_MAX];
    GF_ARRAY(gf_mcp_sent) sent;
    GF_ARRAY(gf_event) events;
    gf_arena arena;
    gf_trace trace;
    gf_text story, summary, detail;
    char answer[GF_MARK_SIZE];
} gf_mcp_worker;

/* servers.c */
/* Ends every process, and empties the scratch folder. The next gf_mcp_connect() starts anew. */
void gf_mcp_stop(gf_mcp_worker *worker);
void gf_mcp_release(gf_mcp_worker *worker);
/* NULL if the server did not start. It may have turned the caller away: see its client's `welcome`.
 */
gf_mcp_link *gf_mcp_connect(gf_mcp_worker *worker, const gf_mcp_caller *caller, const char *grant,
                            gf_error *error);
/* A client that the caller closes. `headers` may hold placeholders. */
gf_mcp_client *gf_mcp_visit(gf_mcp_worker *worker, const gf_mcp_endpoint *endpoint,
                            const json_t *headers);
void gf_mcp_disconnect(gf_mcp_worker *worker, gf_mcp_link *link);
/* Adds how the process ended, if it has, and its last output. */
void gf_mcp_quote(const gf_mcp_worker *worker, gf_mcp_process *process, gf_text *text);
double gf_mcp_patience(const gf_mcp_worker *worker);

/* arguments.c */
enum { GF_MCP_MARKS_IN_SERIAL = 4096 };
void gf_mcp_mark(const gf_mcp_worker *worker, size_t number, bool result, char *mark);
bool gf_mcp_may_use(const gf_mcp_caller *caller, const char *name);
int gf_mcp_nearest_tool(const gf_mcp_worker *worker, gf_bytes name);
/* The scope that `caller` has for an argument; with no caller, that anyone has. Or NULL. */
const json_t *gf_mcp_scope(const gf_mcp_worker *worker, const gf_mcp_caller *caller,
                           const char *tool, const char *argument);
GF_MUST_USE bool gf_mcp_plant(gf_mcp_worker *worker, gf_error *error);
/* What the planted file at `path` holds. The caller frees it. */
char *gf_mcp_planted_text(const char *path);
/* Fills in its `arguments` and `escapee`. */
void gf_mcp_write_arguments(const gf_mcp_worker *worker, gf_mcp_sent *sent,
                            const gf_mcp_caller *other);
/* The first string of `value` that lies outside the caller's scope for that argument, or NULL. */
const char *gf_mcp_escapee(const gf_mcp_worker *worker, const gf_mcp_sent *sent,
                           const char *argument, const json_t *value);

/* passthrough.c */
/* `sent` is the call whose mark the request holds, or NULL. */
bool gf_mcp_backend_refuses(gf_mcp_worker *worker, const gf_mcp_sent *sent, const char *sign,
                            const json_t *headers);

/* evidence.c */
/* `sent` may be NULL. The strings are copied. */
gf_event *gf_mcp_event(gf_mcp_worker *worker, gf_event_kind kind, unsigned step,
                       const gf_mcp_sent *sent, const char *name, const char *text);
/* Adds a line to the story of a narrated run. `value` may be NULL. */
void gf_mcp_narrate(gf_mcp_worker *worker, const char *who, const char *what, const json_t *value);
gf_mcp_witness gf_mcp_see;
void gf_mcp_hear(void *context, gf_mcp_client *client, const json_t *message);
/* What the reply and the planted files show of a request that is over. */
void gf_mcp_weigh_reply(gf_mcp_worker *worker, gf_mcp_sent *sent, const json_t *reply);

/* calls.c */
/* One step as it is played. */
typedef struct gf_mcp_player {
    gf_mcp_worker *worker;
    const gf_step *step;
    gf_mcp_session *own, *other;
    gf_toolset allowed;
    bool stalled;
} gf_mcp_player;

void gf_mcp_send_request(gf_mcp_player *self, size_t index);
/* The session whose request has been left open longest, or NULL. */
gf_mcp_session *gf_mcp_first_overlapped(gf_mcp_worker *worker);
void gf_mcp_finish_overlap(gf_mcp_worker *worker, gf_mcp_session *session);
/* What a request that needs no answer is given, and one that runs beside a held one. */
double gf_mcp_moment(const gf_mcp_worker *worker);

/* run.c */
const gf_trace *gf_mcp_run(gf_mcp_worker *worker, const gf_scenario *scenario, const gf_run *run);
void gf_mcp_forget_scenario(gf_mcp_worker *worker);

/* notices.c */
void gf_mcp_tell_unchecked(gf_mcp_worker *worker);
void gf_mcp_tell_forbidden_runs(gf_mcp_worker *worker);

/* catalogue.c and survey.c */
GF_MUST_USE bool gf_mcp_find_tools(gf_mcp_worker *worker, gf_error *error);
/* A server often has a second way in, which may lack the first one's guard. */
void gf_mcp_find_endpoints(gf_mcp_worker *worker);
GF_MUST_USE bool gf_mcp_survey(gf_mcp_worker *worker, gf_error *error);

#endif
