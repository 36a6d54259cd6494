/* Values that a caller brings, followed back through calls and constructors. The names along the
 * way do not matter: only the parameter at the start has to be a session's or a request's. */
#ifndef GF_CARRY_H
#define GF_CARRY_H

#include "scan/facts/flow.h"

/* What carries one call, whoever makes it. */
#define GF_CARRIER (GF_SESSION | GF_SCOPE | GF_REQUEST | GF_CONTEXT)

/* The place, with any of `tags`, at which running code takes `origin` from a parameter; or NULL. */
const gf_node *gf_carried_from(const gf_node *origin, gf_tags tags);
/* The first of `origins`, or of the origins of `value`, that is so taken. */
const gf_node *gf_carried_among(const gf_origins *origins, gf_tags tags);
const gf_node *gf_carried_in(const gf_node *value, gf_tags tags);
/* `request.app.db`, which every request leads to. */
bool gf_is_servers_part(const gf_node *origin);
/* Whether `list` is a plural field of a user, a key or a policy, here or where it is passed in. */
bool gf_is_callers_list(const gf_node *list);

#endif
