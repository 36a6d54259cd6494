/* A test of whether a list is empty, and how its function goes on from there in each case. */
#ifndef GF_TRIAL_H
#define GF_TRIAL_H

#include "scan/analysis/flow.h"

typedef struct gf_trial {
    const gf_function *function;
    const gf_value *list, *test;
    const gf_value *member; /* the first test of whether something is on the list */
    bool is_count;          /* in C, `list` may be the length of one */
    gf_flow empty, filled;
    gf_flow listed, unlisted; /* filled, and what is looked for is there, or is not */
    uint8_t *given;
} gf_trial;

/* An empty collection, or a constant that is false. */
bool gf_value_is_nothing(const gf_value *value);
/* The list that a value tests for emptiness, or NULL. */
const gf_value *gf_value_tested_list(const gf_value *value);
/* Free the result with gf_trial_clear(). */
gf_trial gf_trial_solve(const gf_value *test, const gf_value *list);
void gf_trial_clear(gf_trial *trial);
/* Whether an empty list does anything but fail each test for a member. */
bool gf_trial_differs(const gf_trial *trial);

#endif
