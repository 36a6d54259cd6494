/* What the whole process shares, and what belongs to the current session or profile. */
#ifndef GF_STATE_H
#define GF_STATE_H

#include "scan/facts/flow.h"

bool gf_is_context_variable(const gf_variable *variable);
/* A thread-local or a context variable, or a member of one. */
bool gf_is_per_thread(const gf_variable *variable);

typedef enum gf_sharing {
    GF_PRIVATE,
    GF_ON_OBJECT, /* on `self`, whose lifetime is unknown */
    GF_ON_SERVER, /* on an object that, by its name or its use, serves every session */
    GF_SHARED,    /* a global, a class attribute, or a member of either */
} gf_sharing;

gf_sharing gf_sharing_at(const gf_node *use);

/* `os.environ`, or a local that is another name for it. */
bool gf_is_environment(const gf_node *node);
/* The write to the environment or the working folder that `node` starts, if any. */
gf_write gf_process_write_at(const gf_node *node);

/* Works out which functions return something that depends on the current scope. */
void gf_project_trace_scope(gf_project *project);

/* Beyond this many calls, a dependence on the scope may be an artefact of the tracing. */
enum { GF_SURE_SCOPE_DEPTH = 5 };

typedef struct gf_scope_use {
    const gf_node *at;     /* the expression whose value depends on the scope; NULL if none does */
    const gf_node *source; /* where the scope is read in the end */
    unsigned depth;        /* calls between the two */
} gf_scope_use;

gf_scope_use gf_scope_use_at(const gf_node *node);
/* The most direct one among `origins`. */
gf_scope_use gf_scope_use_among(const gf_origins *origins);
gf_scope_use gf_scope_use_in(const gf_node *value);
/* The context variable that `node` reads, unless it only serves logging. */
const gf_variable *gf_context_read_at(const gf_node *node);

#endif
