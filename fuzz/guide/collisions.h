/* Two grants from which the target computes the same value, such as a tag or a cache's key. */
#ifndef GF_COLLISIONS_H
#define GF_COLLISIONS_H

#include "fuzz/generator/invent.h"
#include "harness/model/trace.h"

typedef struct gf_collisions gf_collisions;

gf_collisions *gf_collisions_new(void);
/* Takes NULL. */
void gf_collisions_free(gf_collisions *collisions);
/* Fills an empty scenario: with a pair that collided, or else with many grants, whose run is to be
 * traced and noted. It stays empty once enough grants have been tried. True for the many. */
bool gf_collisions_next(gf_collisions *collisions, const gf_generator *generator,
                        gf_scenario *scenario);
void gf_collisions_note(gf_collisions *collisions, const gf_policy *policy,
                        const gf_scenario *scenario, const gf_trace *trace);

#endif
