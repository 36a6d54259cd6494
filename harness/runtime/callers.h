/* The names that a scenario's sessions go by. */
#ifndef GF_RUNTIME_CALLERS_H
#define GF_RUNTIME_CALLERS_H

#include "harness/model/scenario.h"
#include "harness/runtime/protocol/marks.h"

typedef struct gf_callers {
    unsigned serial;
    char names[GF_SESSIONS_MAX][GF_CALLER_SIZE], credentials[GF_SESSIONS_MAX][GF_MARK_SIZE];
    int odd;        /* the session whose name is like another's, or -1 */
    bool spelt_out; /* that name may be any of the target's own words, so a mark outweighs it */
} gf_callers;

/* B has a name even if it takes no step. */
void gf_callers_name(gf_callers *callers, const gf_policy *policy, const gf_scenario *scenario,
                     unsigned serial);
/* The session that `text`, which may be NULL, names; or a GF_TOLD_ value. */
int gf_callers_find(const gf_callers *callers, const char *text);

#endif
