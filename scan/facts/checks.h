/* Grants, permission checks, and the answers that they give. */
#ifndef GF_CHECKS_H
#define GF_CHECKS_H

#include "scan/facts/flow.h"

typedef enum gf_verdict { GF_UNDECIDED, GF_ALLOWS, GF_REFUSES } gf_verdict;

/* Whether the name of a function or a call says that it decides on a permission. */
bool gf_is_named_check(const gf_node *node);
/* Whether its name says so, or a caller is turned away on its answer. */
bool gf_is_check(const gf_node *node);
/* Whether `function` decides on a permission, by its name or by how it answers. */
bool gf_decides(const gf_node *function);
/* Whether, by its name or its use, a true answer means no: "is_blocked", "needs_approval". */
bool gf_is_inverted(const gf_node *node);
/* What `value` means as an answer of the function around it. */
gf_verdict gf_verdict_of(const gf_node *value);
/* What a branch answers by the way that it ends. */
gf_verdict gf_verdict_at_exit(const gf_node *branch);
/* What follows if `test` holds; for `in` and `not in` alike, if the member is there. */
gf_verdict gf_verdict_when(const gf_node *test);
/* A variable such as `permitted` or `ok`, and `permitted = True`. */
bool gf_is_answer(const gf_node *name);
bool gf_sets_answer_to_yes(const gf_node *target);
/* Whether `code` has the words or the status codes of a refusal. */
bool gf_speaks_of_refusal(const gf_node *code);

/* The `x` of `set(x)`, `x.strip()`, `x or ()` and their like. */
const gf_node *gf_unwrap(const gf_node *value);
/* The tags of what an expression is called: its last name, or the key that it is fetched by. */
gf_tags gf_label_tags(const gf_node *value);
/* Whether `value` is an allow-list, by its own name or that of what it was made from. */
bool gf_is_grant(const gf_node *value);
/* Whether `value` looks like everything, or like a default that stands for it. */
bool gf_is_wide(const gf_node *value);
/* If `node` is `x in y` or `x not in y`, the `y`. */
const gf_node *gf_container_of(const gf_node *node);
/* The `if`, conditional expression or comprehension whose test `node` is part of. */
const gf_node *gf_decision_of(const gf_node *node);
/* Whether an even number of negations lies between `node` and its statement. */
bool gf_is_affirmed(const gf_node *node);

#endif
