/* The guide's changes to a scenario that fits the policy and has a step. Fit the result before
 * running it. */
#ifndef GF_CHANGES_H
#define GF_CHANGES_H

#include "fuzz/generator/invent.h"
#include "harness/model/comparison.h"

/* operands.c. Each puts what a clue wants into one part of the scenario, in many ways at once.
 * False if no such part holds what the clue found. */
bool gf_feed_requests(const gf_generator *generator, gf_scenario *scenario,
                      const gf_compared *clue);
bool gf_feed_grant(const gf_generator *generator, gf_scenario *scenario, const gf_compared *clue);
/* A scenario has one chosen name, so this tries a single way, drawn at random. */
bool gf_feed_caller(const gf_generator *generator, gf_scenario *scenario, const gf_compared *clue);

/* extend.c. These work at the last step. */
/* Adds a step that shows what its session may now do. */
void gf_add_witness(const gf_generator *generator, gf_scenario *scenario, unsigned session);
/* Adds the n-th kind of step, and a witness. False past the last. */
bool gf_extend_by(const gf_generator *generator, gf_scenario *scenario, size_t n);
void gf_change_end(const gf_generator *generator, gf_scenario *scenario);
/* Puts a step before the one at `at`, or last, and a witness at the end. Most often the step
 * changes the session's grant, since what the target saved earlier may outlast that. */
void gf_change_within(const gf_generator *generator, gf_scenario *scenario, size_t at);

/* bulk.c. Makes something of the step at `at`, or of new steps if the scenario is empty, happen
 * about `count` times. */
void gf_make_bulk(const gf_generator *generator, gf_scenario *scenario, size_t at, size_t count);

#endif
