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

static void measure(const gf_failure *failure, const gf_violation *seen, gf_shape *shape)
{
    const gf_scenario *scenario = failure->scenario;
    unsigned traits = seen->symptom->traits;
    shape->transport = seen->transport;
    shape->identity = gf_hash(seen->site, seen->name, traits & GF_BY_NAME ? strlen(seen->name) : 0);
    shape->traits = gf_failure_traits(failure) & ~(unsigned)GF_TRAIT_EARLIER;
    shape->sessions = (unsigned)__builtin_popcount(gf_scenario_sessions(scenario));
    for (size_t i = 0; i < scenario->steps.count; i++) {
        uint8_t *count = &shape->steps[gf_step_type_row(scenario->steps.items[i].type)];
        *count += *count < UINT8_MAX;
    }
    shape->symptom = seen->symptom;
}

static bool holds(const gf_shape *whole, const gf_shape *part)
{
    bool alike = whole->symptom == part->symptom && whole->transport == part->transport &&
                 whole->identity == part->identity && (part->traits & ~whole->traits) == 0 &&
                 part->sessions <= whole->sessions;
    for (size_t i = 0; alike && i < GF_STEP_TYPES_MAX; i++)
        alike = part->steps[i] <= whole->steps[i];
    return alike;
}

static bool is_known(const gf_found *found, const gf_shape *shape)
{
    for (size_t i = 0; i < found->shape_count && i < GF_COUNT(found->shapes); i++)
        if (holds(shape, &found->shapes[i]))
            return true;
    return false;
}

static void add(gf_found *found, const gf_violation *seen, const gf_failure *shrunk)
{
    gf_shape shape = {.sessions = 0};
    measure(shrunk, seen, &shape);
    gf_found_sighting(found, seen)->found = true;
    size_t index = is_known(found, &shape) ? SIZE_MAX : found->shape_count++;
    if (index < GF_COUNT(found->shapes))
        measure(shrunk, seen, &found->shapes[index]);
}

void gf_found_add(gf_found *found, const gf_violation *seen, const gf_failure *shrunk)
{
    add(found, seen, shrunk);
    add(found, shrunk->violation, shrunk);
}

bool gf_found_explains(const gf_found *found, const gf_failure *suspect)
{
    gf_shape shape = {.sessions = 0};
    measure(suspect, suspect->violation, &shape);
    return is_known(found, &shape);
}
