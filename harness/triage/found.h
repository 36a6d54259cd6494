/* What a campaign has found so far. Jobs share it, and are forks of one process. */
#ifndef GF_TRIAGE_FOUND_H
#define GF_TRIAGE_FOUND_H

#include "harness/model/rule.h"

/* Of one symptom on one transport. */
typedef struct gf_sighting {
    bool found;     /* it has a finding */
    bool regressed; /* it has one that passed earlier */
    bool excused;   /* it failed earlier too, so it is no news */
    bool undecided; /* the time ran out on it */
} gf_sighting;

/* What a shrunk case needed. */
typedef struct gf_shape {
    const gf_symptom *_Atomic symptom; /* set last */
    int transport;
    uint64_t identity; /* of what the suspect showed, and the grant that it did so under */
    unsigned traits, sessions;
    bool granted_nothing;
    uint8_t steps[GF_STEP_TYPES_MAX]; /* beside the failing one */
} gf_shape;

typedef struct gf_found {
    struct {
        const gf_symptom *_Atomic symptom;
        gf_sighting transports[GF_TRANSPORTS_MAX + 1]; /* by index plus 1 */
    } rows[2 * GF_RULES_MAX];
    _Atomic unsigned shape_count;
    gf_shape shapes[256];
    bool undecided; /* the time ran out on a scenario that passed earlier */
} gf_found;

gf_sighting *gf_found_sighting(gf_found *found, const gf_violation *violation);
/* The time ran out on something that may be a new finding. */
bool gf_found_is_undecided(const gf_found *found);

/* Notes that `suspect` came down to `shrunk`, which has a finding. */
void gf_found_add(gf_found *found, const gf_failure *suspect, const gf_failure *shrunk);
/* The next shape from `*index` on that `suspect` holds all of, or NULL. It is likely to be that
 * finding again. */
const gf_shape *gf_found_within(const gf_found *found, const gf_failure *suspect, size_t *index);

#endif
