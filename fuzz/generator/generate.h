/* Random scenarios, made from the policy alone. */
#ifndef GF_FUZZ_GENERATOR_GENERATE_H
#define GF_FUZZ_GENERATOR_GENERATE_H

#include "base/clock.h"
#include "harness/model/scenario.h"

/* The choices whose options are each taken once, in order, before chance decides. */
typedef enum gf_menu {
    GF_MENU_GRANT,
    GF_MENU_STEP,
    GF_MENU_TRIAL,
    GF_MENU_TOKEN,
    GF_MENU_HOSTILE,
    GF_MENU_CAST,
    GF_MENUS,
} gf_menu;

/* A search's first scenarios make a tour of the common mistakes. Start it zeroed. */
typedef struct gf_tour {
    unsigned written;        /* scenarios */
    unsigned next[GF_MENUS]; /* the first option that has not had its turn */
} gf_tour;

enum { GF_TOUR_LENGTH = 40 };

typedef struct gf_generator {
    const gf_policy *policy;
    gf_random *random;
    const gf_strings *constants; /* strings from the target's code; may be NULL */
    gf_tour *tour;               /* may be NULL */
} gf_generator;

/* Each fills an empty `scenario` with one that fits the policy. */
void gf_generate(const gf_generator *generator, gf_scenario *scenario);
/* Two to ten sessions with different grants or profiles, and only plain requests. */
void gf_generate_concurrent(const gf_generator *generator, gf_scenario *scenario);

#endif
