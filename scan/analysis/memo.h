/* A write that a read of the same state guards: the shape of both a cache and a one-shot. */
#ifndef GF_MEMO_H
#define GF_MEMO_H

#include "scan/analysis/flow.h"
#include "scan/analysis/state.h"

typedef struct gf_memo {
    const gf_value *write, *read;
    const gf_value *guard; /* the branch that skips the write; NULL if there is none */
    const gf_block *hit, *miss;
    gf_variable state;
} gf_memo;

gf_memo gf_memo_of(const gf_value *write);
/* Whether what is kept is also what a caller gets. */
bool gf_memo_serves_hits(const gf_memo *memo);
/* Whether the state only says that the work is done, and keeps nothing of it. */
bool gf_memo_is_flag(const gf_memo *memo);
/* Whose value `work` depends on, although neither the key nor the guard does; NULL if nobody's.
 * `labels` says whose values count. */
const gf_value *gf_memo_omission(const gf_memo *memo, const gf_value *work, gf_labels labels);

#endif
