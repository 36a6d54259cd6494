/* The permission tests that lie on the way to some work. */
#ifndef GF_GUARD_H
#define GF_GUARD_H

#include "scan/facts/flow.h"

/* A call of a permission check, or a test against a grant or a deny-list. */
bool gf_guard_is_test(const gf_node *node);
/* Whether `node` is such a test, and picks the members of a list. */
bool gf_guard_filters_list(const gf_node *node);
/* Whether `test` raises by itself, or the function leaves with a refusal on one of its answers. */
bool gf_guard_is_enforced(const gf_node *test);
/* Whether `node` lies in a branch that ends before `sink` is reached, or in the other arm. */
bool gf_guard_is_off_the_way(const gf_node *node, const gf_node *sink);
/* The test that `sink` has to pass in its own function; with `depth`, in what that calls too. */
const gf_node *gf_guard_before(const gf_node *sink, unsigned depth);
/* Whether there is such a test, or one in every caller. */
bool gf_guard_covers(const gf_node *sink, unsigned callers_deep);
/* Whether `table` is filled only with what is allowed, and so needs no check. */
bool gf_guard_fills_table(const gf_node *table);

#endif
