/* Ways in that are built alike: routes, handlers, and the arms of a choice by kind. */
#ifndef GF_SIBLINGS_H
#define GF_SIBLINGS_H

#include "scan/facts/flow.h"

typedef struct gf_odd_one {
    const gf_node *entry, *work; /* NULL if there is none */
    const gf_node *test;         /* the check that its siblings make */
} gf_odd_one;

/* Among the statements of `block`, the way in that does its siblings' kind of work without their
 * check. */
gf_odd_one gf_siblings_odd_one(const gf_node *block);

#endif
