/* The shared state behind a shrunk finding. */
#ifndef GF_CAUSE_H
#define GF_CAUSE_H

#include "harness/triage/case.h"

/* It starts zeroed, and owns its strings. */
typedef struct gf_cause {
    char *variable; /* NULL if none was seen */
    char *identity; /* if set, it stands for the scenario's class in the fingerprint */
    gf_place write, read;
    unsigned write_step, read_step; /* indexes */
} gf_cause;

/* Runs the case in `observer`, a checker whose worker can see accesses. */
void gf_cause_find(const gf_case *subject, gf_checker *observer, gf_cause *cause);
void gf_cause_clear(gf_cause *cause);

/* Only the name of what another session wrote and the failing one read, for any case. It may be
 * NULL; the caller frees it. */
char *gf_cause_variable(const gf_case *subject, gf_checker *observer);

#endif
