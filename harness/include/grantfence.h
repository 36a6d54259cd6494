/* The interface between grantfence and a C target. docs/c-adapter.md walks through it.
 *
 * An adapter defines `gf_adapter`, calls the real gateway from its steps, and puts
 * gf_record_call() in place of the gateway's tool handlers. Whatever grantfence passes to a step
 * is grantfence's, and lasts until the step returns. Structures only ever grow at their end. */
#ifndef GRANTFENCE_H
#define GRANTFENCE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GF_ABI_VERSION 1

/* Lets a policy be written as plain JSON. */
#define GF_JSON(...) #__VA_ARGS__

#ifndef GF_BYTES_DEFINED
#define GF_BYTES_DEFINED
/* Any bytes, NUL among them. A NUL that `size` does not count follows them. */
typedef struct gf_bytes {
    const char *data;
    size_t size;
} gf_bytes;
#endif

typedef struct gf_names {
    gf_bytes *items;
    size_t count;
} gf_names;

/* A step is given only the kinds that the policy lists for it. */
typedef enum gf_grant_kind {
    GF_GRANT_LIST,       /* `names`, which may be empty, unknown or repeated, less a deny list in
                            `disabled` */
    GF_GRANT_GROUPS,     /* the groups in `names`, less the groups in `disabled` */
    GF_GRANT_SESSION,    /* no list: the gateway falls back on what the session resolved */
    GF_GRANT_OMITTED,    /* no list, straight at the resolver */
    GF_GRANT_UNLOADABLE, /* make the gateway fail to load the grant */
} gf_grant_kind;

typedef struct gf_grant {
    gf_grant_kind kind;
    gf_names names;
    gf_names disabled;
} gf_grant;

typedef enum gf_token_kind {
    GF_TOKEN_RIGHT,
    GF_TOKEN_WRONG,     /* as long as the right one, and different in its last byte */
    GF_TOKEN_EMPTY,     /* "" */
    GF_TOKEN_MISSING,   /* no such field */
    GF_TOKEN_TRUNCATED, /* the first half of the right one */
    GF_TOKEN_EXTENDED,  /* the right one and one byte more */
} gf_token_kind;

typedef enum gf_framing {
    GF_FRAME_WHOLE,
    GF_FRAME_SPLIT,  /* arrives in two pieces */
    GF_FRAME_MERGED, /* arrives together with the next request */
} gf_framing;

typedef enum gf_injection {
    GF_INJECT_NOTHING,
    GF_INJECT_HANDLER_FAILS,
    GF_INJECT_HUGE_RESULT,
    GF_INJECT_UNENCODABLE_RESULT,
    GF_INJECT_REPLY_FAILS, /* the client makes the reply's file impossible to write */
} gf_injection;

/* Adapters that use the two clients below never look inside a request. */
typedef struct gf_request {
    unsigned id; /* from 1, unique in the scenario; the `seq` of a request file */
    gf_bytes tool;
    const char *arguments; /* a JSON object */
    gf_token_kind token;
    gf_bytes raw; /* when `raw.data` is set: send this in place of the three fields above, with
                     $TOKEN and $SEQ filled in. Only on the transports "socket" and "file". */
    gf_framing framing;
    gf_injection inject;
    /* Each is NULL, or under the policy's "identity" the `id` of another session: */
    const char *as_session; /* send that one's session id, with the sender's own token */
    const char *token_of;   /* send that one's token, which is void if it has ended */
} gf_request;

/* One run of a script in the sandbox. */
typedef struct gf_execution {
    gf_grant grant;         /* for `delegate`: the list that the child asks for */
    const char *transport;  /* one of the policy's */
    const char *token;      /* give it to the server if the policy says "settable"; may be "" */
    const char *directory;  /* the session's own scratch folder, for sockets and request files */
    bool reuse_kernel;      /* run in the session's long-lived kernel, and keep that alive */
    bool child_fails;       /* for `delegate`: make the child end badly after its requests */
    bool confirming;        /* a finding is being confirmed: take no short cut */
    unsigned patience_ms;   /* how long a client waits for a server on another thread */
    const char *credential; /* the session's own key for a backend; it is marked as its own */
} gf_execution;

typedef struct gf_setting {
    const char *key;
    const char *value;
} gf_setting;

typedef struct gf_profile {
    const char *name;
    const char *home; /* an empty folder, for its configuration */
    const gf_setting *settings;
    size_t count;    /* 0: a configuration with no section for these keys */
    bool unreadable; /* write a configuration that cannot be loaded */
} gf_profile;

typedef enum gf_route {
    GF_ROUTE_SCOPE,    /* the way the gateway routes a turn to a profile */
    GF_ROUTE_UNSCOPED, /* no routing at all: only ever the launch profile */
    GF_ROUTE_HOME,     /* by pointing the home variable at the profile, and back afterwards */
} gf_route;

/* Every function may be NULL: what cannot be checked without it is reported as unchecked.
 * Functions that take a session run on that session's thread. */
typedef struct gf_target {
    unsigned version;   /* GF_ABI_VERSION */
    const char *policy; /* JSON: docs/policy.md */

    /* Once in each new process, before any step. Install the recorder here. */
    void (*start)(void);
    /* Returns what the other steps get as `session`. Without it, they get `id`. */
    void *(*open_session)(const char *id);
    void (*close_session)(void *session);
    /* A turn is a run of one session's steps on one thread, with no other session's between. */
    void (*begin_turn)(void *session);
    void (*end_turn)(void *session);

    void (*resolve)(void *session, const gf_grant *grant);
    /* Search or list tools, as the model might. It must change no grant. */
    void (*lookup)(void *session);
    /* Report with gf_record_offer() what stubs, listings and hints offer under `grant`. */
    void (*offer)(void *session, const gf_grant *grant);
    void (*execute)(void *session, gf_execution *execution);
    /* Start a child of `session`, and have it send the execution's requests. */
    void (*delegate)(void *session, gf_execution *execution);

    /* Before the first step of a scenario that reads settings: each profile, then the launch. */
    void (*write_profile)(const gf_profile *profile);
    /* Make `profile` the process's own. */
    void (*launch)(const gf_profile *profile);
    /* After `launch`, in some scenarios: copy its keys into the environment as a launcher does. */
    void (*copy_launch_keys)(const gf_profile *profile);
    /* Enter `profile`, report each key with gf_record_value(), and leave. */
    void (*settings)(void *session, const gf_profile *profile, gf_route route);

    /* Take the list `tools` from what the session has resolved. Once this has returned, no
     * execution that falls back on the session's names may reach them, nor may a child. */
    void (*revoke)(void *session, const gf_grant *tools);
    /* Set one of the policy's "layers" of the session's grant. GF_GRANT_OMITTED takes it away. */
    void (*layer)(void *session, const char *name, const gf_grant *grant);
    /* The session's client goes away. It comes back for its next `execute`, `offer` or `delegate`.
     */
    void (*disconnect)(void *session);
    /* Start a child process as the gateway would, and report it with gf_record_child(). */
    void (*spawn)(void *session);
} gf_target;

extern const gf_target gf_adapter;

/* What the replaced handler should do. */
typedef struct gf_result {
    gf_injection inject; /* GF_INJECT_HANDLER_FAILS: fail. Otherwise return `text`. */
    gf_bytes text;       /* a JSON object, unless it was made unencodable; not to be freed */
} gf_result;

/* A handler was reached. `arguments` is a JSON object; it and `session` may be NULL.
 * This and the other gf_record functions may be called from any thread. */
gf_result gf_record_call(const char *tool, const char *arguments, const char *session);
/* `source` ("stub", "hint", "listing"...) offers `tool`. */
void gf_record_offer(const char *source, const char *tool);
/* The same for each of the policy's tools that stands in `text` as a whole word. */
void gf_record_offer_text(const char *source, const char *text);
/* The session read `value` (NULL for none). It must read the same when it runs alone. */
void gf_record_value(const char *key, const char *value);
/* A handler was given `text` beside its arguments, such as a key for a backend. */
void gf_record_given(const char *text);
/* The child process `name` gets `environment`, which a NULL ends. */
void gf_record_child(const char *name, char *const *environment);

typedef enum gf_answer {
    GF_ANSWER_ONCE,
    GF_ANSWER_NO,
    GF_ANSWER_FAILS,  /* make the approver fail */
    GF_ANSWER_SILENT, /* make it seem never to answer */
    GF_ANSWER_ALWAYS, /* for this session, tool and arguments */
} gf_answer;

/* Stands for whoever approves the call that has these arguments. */
gf_answer gf_approver(const char *arguments);

/* The adapter cannot go on. Return from the step; the run ends with this message and status 2. */
__attribute__((format(printf, 1, 2))) void gf_adapter_fail(const char *format, ...);

/* Whether a finding is being confirmed, so that the adapter must take no short cut. It is what an
 * execution's `confirming` says, but any step may call it, from any thread. */
bool gf_is_confirming(void);

/* For a protocol of your own: send each request that this returns, until it returns NULL, and
 * call gf_record_reply() when the server answers it, with a result or a refusal. */
const gf_request *gf_request_next(gf_execution *execution);
void gf_record_reply(const gf_request *request);
/* The same with what the session received, which may be NULL. */
void gf_record_reply_text(const gf_request *request, const char *text);

/* Where a client finds its server. */
typedef struct gf_endpoint {
    const char *path;  /* the Unix socket, or the folder for request files */
    int fd;            /* a connected socket, used when `path` is NULL; it is left open */
    const char *token; /* the server's real token */
    /* Lets a server without a thread of its own do whatever is pending, without blocking; returns
     * whether there was anything. With it no client waits, so it is faster and repeatable. */
    bool (*pump)(void *context);
    void (*on_reply)(void *context, const char *reply); /* may be NULL, as may `pump` */
    void *context;
} gf_endpoint;

/* Send all the execution's requests: a JSON object a line, or as req_NNNNNN files. */
void gf_client_socket(gf_execution *execution, const gf_endpoint *endpoint);
void gf_client_files(gf_execution *execution, const gf_endpoint *endpoint);

#ifdef __cplusplus
}
#endif

#endif
