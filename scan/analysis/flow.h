/* The solver: which way a function goes if some values are known. It propagates the kinds of each
 * value along the edges that those kinds allow, until nothing changes. A rule solves under two or
 * three premises and compares the results, so how the tests are written makes no difference. */
#ifndef GF_FLOW_H
#define GF_FLOW_H

#include "scan/analysis/value.h"

typedef struct gf_premise {
    const gf_block *start;
    const gf_value *subject; /* it and its equals have `kinds`; may be NULL */
    unsigned kinds;
    const uint8_t *given;            /* kinds by the index of a value, or 0; may be NULL */
    uint32_t avoid_first, avoid_end; /* blocks that are not entered */
} gf_premise;

typedef struct gf_flow {
    gf_premise premise;
    const gf_function *function;
    uint8_t *kinds, *edges;
    uint8_t *earlier; /* the kinds of values that were computed before the start, as they are asked
                         for */
} gf_flow;

/* Errors are followed only where they are raised outright. Free the result with gf_flow_clear().
 */
gf_flow gf_flow_solve(gf_premise premise);
void gf_flow_clear(gf_flow *paths);
bool gf_flow_reach(const gf_flow *paths, const gf_block *block);
/* Whether a run from `from` can get to `to` without an error. */
bool gf_block_leads_to(const gf_block *from, const gf_block *to);
/* Whether a phi can take that operand. */
bool gf_flow_choose(const gf_flow *paths, const gf_value *phi, uint32_t operand);
unsigned gf_flow_kinds(const gf_flow *paths, const gf_value *value);
/* The operand that a phi must take, and so on; any other value as it is. */
const gf_value *gf_flow_value(const gf_flow *paths, const gf_value *value);

#endif
