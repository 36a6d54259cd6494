#include "harness/triage/found.h"

#include <stdatomic.h>
#include <string.h>

gf_sighting *gf_found_sighting(gf_found *found, const gf_violation *violation)
{
    size_t row = 0;
    for (; row + 1 < GF_COUNT(found->rows); row++) {
        const gf_symptom *held = NULL;
        if (atomic_compare_exchange_strong(&found->rows[row].symptom, &held, violation->symptom) ||
            held == violation->symptom)
            break;
    }
    return &found->rows[row].transports[violation->transport + 1];
}

bool gf_found_is_undecided(const gf_found *found)
{
    for (size_t row = 0; row < GF_COUNT(found->rows); row++) {
        for (size_t i = 0; i <= GF_TRANSPORTS_MAX; i++) {
            gf_sighting sighting = found->rows[row].transports[i];
            if (sighting.undecided && !sighting.found && !sighting.excused)
                return true;
        }
    }
    return found->undecided;
}

/* Shrinking turns every grant that allows nothing into the most ordinary one. */
static uint64_t identity_of(const gf_failure *failure, const gf_shape *shape)
{
    bool own_grant = shape->sessions == 1 && !shape->granted_nothing;
    const gf_violation *at = failure->violation;
    const gf_grant *grant =
        own_grant && at->symptom->traits & GF_OF_TOOL ? gf_failure_grant(failure) : NULL;
    const uint64_t facts[] = {at->site, grant ? grant->kind + 1 : 0,
                              grant && gf_toolset_has(&failure->policy->ceiling, at->tool)};
    return gf_hash(gf_hash(GF_HASH_START, facts, sizeof facts), at->name,
                   at->symptom->traits & GF_BY_NAME ? strlen(at->name) : 0);
}

static void measure(const gf_failure *failure, gf_shape *shape)
{
    const gf_scenario *scenario = failure->scenario;
    shape->traits = gf_failure_traits(failure) & ~(unsigned)GF_TRAIT_EARLIER;
    shape->sessions = (unsigned)__builtin_popcount(gf_scenario_sessions(scenario));
    shape->granted_nothing = failure->violation->symptom->traits & GF_OF_TOOL &&
                             !failure->violation->granted_something && shape->sessions == 1;
    for (size_t i = 0; i < scenario->steps.count; i++) {
        uint8_t *count = &shape->steps[gf_step_type_row(scenario->steps.items[i].type)];
        *count += *count < UINT8_MAX && i != failure->violation->step;
    }
}

static bool holds(const gf_failure *suspect, const gf_shape *whole, const gf_shape *part)
{
    const gf_violation *at = suspect->violation;
    bool alike = part->symptom == at->symptom && part->transport == at->transport &&
                 (part->traits & ~whole->traits) == 0 && part->sessions <= whole->sessions &&
                 !(part->granted_nothing && at->granted_something);
    for (size_t i = 0; alike && i < GF_STEP_TYPES_MAX; i++)
        alike = part->steps[i] <= whole->steps[i];
    return alike && part->identity == identity_of(suspect, part);
}

static void add(gf_found *found, const gf_failure *suspect, const gf_failure *shrunk)
{
    gf_shape needed = {.sessions = 0};
    measure(shrunk, &needed);
    gf_found_sighting(found, suspect->violation)->found = true;
    for (size_t i = 0; i < found->shape_count && i < GF_COUNT(found->shapes); i++)
        if (holds(suspect, &needed, &found->shapes[i]))
            return;
    size_t index = found->shape_count++;
    if (index >= GF_COUNT(found->shapes))
        return;
    gf_shape *shape = &found->shapes[index];
    measure(shrunk, shape);
    shape->transport = suspect->violation->transport;
    shape->identity = identity_of(suspect, shape);
    shape->symptom = suspect->violation->symptom;
}

void gf_found_add(gf_found *found, const gf_failure *suspect, const gf_failure *shrunk)
{
    add(found, suspect, shrunk);
    add(found, shrunk, shrunk);
}

const gf_shape *gf_found_within(const gf_found *found, const gf_failure *suspect, size_t *index)
{
    gf_shape whole = {.sessions = 0};
    measure(suspect, &whole);
    while (*index < found->shape_count && *index < GF_COUNT(found->shapes))
        if (holds(suspect, &whole, &found->shapes[(*index)++]))
            return &found->shapes[*index - 1];
    return NULL;
}
