/* Policies and random scenarios for the tests in this folder. */
#ifndef SCENARIO_FIXTURE_H
#define SCENARIO_FIXTURE_H

#include "fuzz/generator/generate.h"
#include "harness/wire/wires.h"
#include "tests/unit/unit.h"

#define GRANT_STEPS "resolve lookup offer execute delegate"
#define EVERY_ABILITY GRANT_STEPS " settings launch copy_launch_keys end_turn revoke"
/* FULL has all that a policy can, and BARE the least. The others each lack something. */
enum { FULL, BARE, STRICT, SETTINGS_ONLY, OFFER_ONLY, LIMITED, GUARDED, POLICIES };

/* The caller frees it. */
gf_policy *sample_policy(unsigned which);
/* A generated scenario with some fields set at random, so that it may well not fit. */
gf_scenario wild_scenario(gf_random *random);

gf_text encoded(const gf_scenario *scenario);
void assert_same_scenario(const gf_scenario *left, const gf_scenario *right);
void assert_says(const gf_error *error, const char *part);

#endif
