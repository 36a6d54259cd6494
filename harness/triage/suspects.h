/* Which violations are worth following up. A common fault breaks most scenarios, and shrinking
 * each would leave no time to look for a rarer one. */
#ifndef GF_SUSPECTS_H
#define GF_SUSPECTS_H

#include "harness/judge/verdict.h"
#include "harness/scenario/scenario.h"

enum { GF_SUSPECT_KINDS = 1 << 12 };

/* It starts zeroed. */
typedef struct gf_suspects {
    struct gf_suspect_kind {
        uint64_t signature;
        uint32_t seen, due; /* it is followed up again once it has been seen `due` times */
    } kinds[GF_SUSPECT_KINDS];
} gf_suspects;

/* Counts the violation among those that look alike before shrinking. */
struct gf_suspect_kind *gf_suspects_note(gf_suspects *suspects, const gf_policy *policy,
                                         const gf_scenario *scenario,
                                         const gf_violation *violation);
/* After a follow-up. One that brought news is soon worth another. */
void gf_suspects_defer(struct gf_suspect_kind *kind, bool news);

#endif
