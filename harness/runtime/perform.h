/* What each kind of step does to an adapter. No other file of the runtime names a kind. */
#ifndef GF_RUNTIME_PERFORM_H
#define GF_RUNTIME_PERFORM_H

#include "harness/model/scenario.h"

typedef struct gf_step_call {
    const gf_target *adapter;
    void *session; /* what the adapter's open_session returned */
    const gf_step *step;
    gf_execution *execution;   /* if the step sends */
    const gf_profile *profile; /* if it reads settings */
} gf_step_call;

/* Not for the steps that only steer the planner: those that end a turn, or resume. */
void gf_step_perform(const gf_step_call *call);

bool gf_step_reads_settings(const gf_step *step);
/* Closing a session ends its turn too. */
bool gf_step_ends_turn(const gf_step *step);
bool gf_step_closes_session(const gf_step *step);
bool gf_step_resumes(const gf_step *step);

#endif
