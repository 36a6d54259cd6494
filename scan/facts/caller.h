/* Signs that code runs for one caller among many. */
#ifndef GF_CALLER_H
#define GF_CALLER_H

#include "scan/facts/flow.h"

/* The tags of a parameter, less those of a "session" that is only a database's or an HTTP
 * client's. */
gf_tags gf_caller_tags(const gf_node *parameter);
/* The first parameter of `function` that has any of `tags`. */
const gf_node *gf_parameter_with(const gf_function *function, gf_tags tags);
/* The first of `origins` that is a parameter, or is taken from one, and has any of `tags`.
 * With no tags, any parameter will do. */
const gf_node *gf_passed_in(const gf_origins *origins, gf_tags tags);
/* Whether `node` lies within `depth` calls of a function that is given a session or a request. */
bool gf_serves_callers(const gf_node *node, unsigned depth);
/* If `call` runs something that the caller chose, the expression that it was chosen by. */
const gf_node *gf_dispatch_choice(const gf_node *call);

#endif
