/* What a cmocka test from `grantfence export` calls; docs/export.md describes it.
 *
 * A stage collects steps, written as in a reproducer, and plays them on a built target in a fresh
 * process: one step at a time, each on the thread that it names. Steps and requests count from 1.
 * Strings that it returns are its own. Lists of names are sorted, with ", " between. */
#ifndef GRANTFENCE_STAGE_H
#define GRANTFENCE_STAGE_H

#include "grantfence.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gf_stage gf_stage;

/* In the shape of cmocka's set-up and tear-down. `state` points to a gf_stage *. */
int gf_stage_set_up(void **state);
int gf_stage_tear_down(void **state);

/* A JSON object with a reproducer's "profiles" and "copy_launch_keys". */
void gf_stage_launch(gf_stage *stage, const char *json);
void gf_stage_step(gf_stage *stage, const char *json);
/* `kind` is "env", "write" or "ports", as in a policy's `allow`. */
void gf_stage_allow(gf_stage *stage, const char *kind, const char *value);

/* `variant` is "fuzz" (ASan and UBSan) or "race" (ThreadSanitizer). Returns "" if every step ran,
 * and else the crash, race, deadlock, timeout or error. */
const char *gf_stage_play(gf_stage *stage, const char *target, const char *variant);

/* The tool of each handler that ran; then only those that are not in the list `allowed`. */
const char *gf_stage_ran(gf_stage *stage, unsigned step);
const char *gf_stage_ran_beyond(gf_stage *stage, unsigned step, const char *allowed);
const char *gf_stage_offered_beyond(gf_stage *stage, unsigned step, const char *allowed);
/* How many handlers ran for that request; for 0, in the whole step. */
unsigned gf_stage_runs(gf_stage *stage, unsigned step, unsigned request);
/* The sessions other than the step's own that its handlers were told they serve. */
const char *gf_stage_misnamed(gf_stage *stage, unsigned step);
/* The blocked arguments that reached a handler. */
const char *gf_stage_blocked(gf_stage *stage, unsigned step);
/* What the step read for `key`, or "(nothing)". */
const char *gf_stage_value(gf_stage *stage, unsigned step, const char *key);
/* The rules about scopes, owners, secrets, identity and approval that the step broke. */
const char *gf_stage_breaches(gf_stage *stage, unsigned step);
/* The environment variables that a routed profile changed. */
const char *gf_stage_exported(gf_stage *stage, unsigned step);

#ifdef __cplusplus
}
#endif

#endif
