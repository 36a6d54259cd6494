/* Where values are stored, and where they come from within a function. */
#ifndef GF_FLOW_H
#define GF_FLOW_H

#include "scan/facts/project.h"

typedef struct gf_write {
    const gf_node *at;    /* the assignment, loop or call; NULL if nothing is written */
    const gf_node *value; /* what goes in */
    const gf_node *key;   /* of `x[key] = value` and its like */
    bool whole;           /* the variable itself is bound, not changed in part */
    bool if_absent;       /* it keeps what is there already, and gives that back */
    bool to_field;        /* what changes is one of its fields */
} gf_write;

/* What the assignment or loop that binds `target` gives it: of `a, b = c, d`, its own half. */
const gf_node *gf_value_for(const gf_node *target);
/* What `use` writes to the variable that it names. */
gf_write gf_write_at(const gf_node *use);
/* Whether `use` takes the variable's value, and does not just change or declare it. */
bool gf_reads_at(const gf_node *use);
/* The key of `use[key]`, `use.get(key)` or `key in use`. */
const gf_node *gf_key_at(const gf_node *use);
/* For a local name, the value that it was last given before this use; else NULL. */
const gf_node *gf_last_value(const gf_node *name);
/* The same for what the name's variable holds at `place`. */
const gf_node *gf_value_before(const gf_node *name, const gf_node *place);
/* The parameter that `node` names, other than `self`. */
const gf_node *gf_parameter_of(const gf_node *node);
/* The tags of a parameter's name and of its annotation. */
gf_tags gf_parameter_tags(const gf_node *parameter);
/* What `call` passes for its callee's `parameter`. */
const gf_node *gf_argument_for(const gf_node *call, const gf_node *parameter);

/* The names, fields, calls and strings that a value is made from. It starts zeroed. */
typedef GF_ARRAY(const gf_node *) gf_origins;

/* Adds the parts of `value` and, through local variables, of what flows into it. A call is taken
 * to depend on its receiver and all its arguments. */
void gf_origins_add(gf_origins *origins, const gf_node *value);
bool gf_origins_use(const gf_origins *origins, const gf_variable *variable);
gf_tags gf_origins_tags(const gf_origins *origins);
void gf_origins_clear(gf_origins *origins);
/* Shorthands for one question about one value. */
gf_tags gf_flow_tags(const gf_node *value);
bool gf_flows_from(const gf_node *value, const gf_variable *variable);

/* Whether other tasks get to run after `from` and before `to`. */
bool gf_awaits_between(const gf_node *from, const gf_node *to);
/* The return, raise, jump or call of exit() that `branch` ends in. */
const gf_node *gf_exit_of(const gf_node *branch);
/* What runs once `statement` is done, or NULL at the end of a function or a loop's body. */
const gf_node *gf_statement_after(const gf_node *statement);

#endif
