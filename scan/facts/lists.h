/* Which expressions are allow-lists, by their names or by how they are made and used. */
#ifndef GF_LISTS_H
#define GF_LISTS_H

#include "scan/facts/assume.h"

/* For gf_assumption.of: takes every allow-list to be empty. */
gf_known gf_list_assume_empty(const gf_node *node, const void *subject);

/* Whether `node` is the grant, or a collection made from it. */
bool gf_list_stands_for(const gf_node *node, const gf_node *grant);
/* The first `x in grant` or `x not in grant` in `code`. */
const gf_node *gf_list_membership_in(const gf_node *code, const gf_node *grant);
bool gf_list_is_iterated(const gf_node *code, const gf_node *list);
/* `needed <= grant`, `grant & needed` or `grant.issuperset(needed)` */
bool gf_list_is_compared(const gf_node *code, const gf_node *grant);
bool gf_list_names_tools(const gf_node *node);
/* Whether `list` is an intersection with `whole`, or a filter of it. */
bool gf_list_is_cut_from(const gf_node *list, const gf_node *whole);
/* Whether it holds only what a grant, or a caller's own list, has too. */
bool gf_list_is_narrowed(const gf_node *node);

#endif
