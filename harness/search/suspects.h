/* Which violations are worth following up. A common fault breaks most scenarios, and shrinking
 * each would leave no time to look for a rarer one. */
#ifndef GF_SEARCH_SUSPECTS_H
#define GF_SEARCH_SUSPECTS_H

#include "harness/triage/batch.h"

enum { GF_SUSPECT_KINDS = 1 << 12 };

typedef struct gf_postponed {
    struct gf_suspect_kind *kind;
    gf_scenario scenario;
    gf_violation violation;
    gf_batch batch;
} gf_postponed;

void gf_postponed_clear(gf_postponed *postponed);

/* It starts zeroed. */
typedef struct gf_suspects {
    struct gf_suspect_kind {
        uint64_t signature;
        uint32_t seen, due; /* it is followed up again once it has been seen `due` times */
        bool waiting;       /* one is postponed */
    } kinds[GF_SUSPECT_KINDS];
    /* One of each kind that there was no time for: a rare one might never come again. */
    GF_ARRAY(gf_postponed) postponed;
} gf_suspects;

/* Counts the violation among those that look alike before shrinking. */
struct gf_suspect_kind *gf_suspects_note(gf_suspects *suspects, const gf_policy *policy,
                                         const gf_scenario *scenario,
                                         const gf_violation *violation);
/* After a follow-up. One that brought news is soon worth another. */
void gf_suspects_defer(struct gf_suspect_kind *kind, bool news);

/* Keeps a copy, unless one of its kind is waiting. */
void gf_suspects_postpone(gf_suspects *suspects, struct gf_suspect_kind *kind,
                          const gf_scenario *scenario, const gf_violation *violation,
                          const gf_batch *batch);
/* Hands over the one whose kind is rarest, and so likeliest to be new. Some must be waiting. */
gf_postponed gf_suspects_recall(gf_suspects *suspects);
void gf_suspects_clear(gf_suspects *suspects);

#endif
