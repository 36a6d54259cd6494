/* Which way a test goes if some value is known. */
#ifndef GF_ASSUME_H
#define GF_ASSUME_H

#include "scan/facts/flow.h"

typedef struct gf_known {
    enum { GF_ANYTHING, GF_A_NUMBER, GF_AN_EMPTY, GF_A_NONE } kind; /* booleans are numbers */
    long number;
} gf_known;

typedef enum gf_truth { GF_EITHER, GF_HOLDS, GF_FAILS } gf_truth;

typedef struct gf_assumption {
    /* What is assumed of an expression, if anything. */
    gf_known (*of)(const gf_node *expression, const void *subject);
    const void *subject;
    /* Afterwards: the first assumed expression that was put to a test of truth or size. */
    const gf_node *tested;
} gf_assumption;

gf_known gf_known_literal(const gf_node *node);
/* It sees through locals and properties that hold part of the test. */
gf_truth gf_assume(gf_assumption *assumption, const gf_node *test);

#endif
