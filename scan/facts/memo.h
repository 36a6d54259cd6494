/* Work that is done once and remembered: caches and one-shot flags. */
#ifndef GF_MEMO_H
#define GF_MEMO_H

#include "scan/facts/state.h"

typedef struct gf_memo {
    const gf_node *store; /* the use that writes it */
    gf_write write;
    const gf_node *guard; /* the `if` or `try` that skips the work */
    gf_sharing sharing;
    bool is_flag;     /* it stores a constant */
    bool gives_value; /* a cache; otherwise it only records that the work was done */
} gf_memo;

/* Whether `use` fills a store that the same function consults first. */
bool gf_memo_at(const gf_node *use, gf_memo *memo);

/* What a memo's work depends on and its key leaves out. */
typedef struct gf_omission {
    const gf_node *at;  /* NULL if nothing is left out */
    gf_scope_use scope; /* set if that is the current scope, not an argument */
    bool doubtful;
} gf_omission;

gf_omission gf_memo_omission(const gf_memo *memo);

#endif
