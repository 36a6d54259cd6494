/* Signs that code runs for one caller among many. */
#ifndef GF_CALLER_H
#define GF_CALLER_H

#include "scan/facts/flow.h"

/* The decorator by which a framework calls `function` with what a request holds. */
const gf_node *gf_route_of(const gf_node *function);
/* The tags of a parameter, less those of a "session" that is only a database's or an HTTP
 * client's. */
gf_tags gf_caller_tags(const gf_node *parameter);
/* The tags of the fields that a function takes from its `parameter`. */
gf_tags gf_held_tags(const gf_node *parameter);
/* Whether `function` is handed to a thread, a pool or a task of its own. */
bool gf_runs_concurrently(const gf_function *function);
/* The first parameter of `function` that has any of `tags`. */
const gf_node *gf_parameter_with(const gf_function *function, gf_tags tags);
/* The first of `origins` that is a parameter, or is taken from one, and has any of `tags`.
 * With no tags, any parameter will do. */
const gf_node *gf_passed_in(const gf_origins *origins, gf_tags tags);
bool gf_flows_from_parameter(const gf_node *value);
/* Whether `node` lies within `depth` calls of a function that is given a session or a request. */
bool gf_serves_callers(const gf_node *node, unsigned depth);
/* The parameter that `origin` is taken from: `p`, `p.a`, the "a" of `p["a"]`, or a local that is
 * `p` under another type. */
const gf_node *gf_parameter_behind(const gf_node *origin);
/* What `origin`, taken from a parameter, says that it holds. */
gf_tags gf_origin_tags(const gf_node *origin);

/* What some running code passes for the parameter behind `origin`, if that has any of `tags`. */
const gf_node *gf_passed_by_caller(const gf_node *origin, gf_tags tags);

typedef struct gf_dispatch {
    const gf_node *choice; /* what the caller chose by; NULL if the call is no dispatch */
    const gf_node *table;  /* the collection or function that finds the handler */
} gf_dispatch;

/* Whether `call` runs something that the caller chose. */
gf_dispatch gf_dispatch_at(const gf_node *call);

#endif
