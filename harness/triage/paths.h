/* The path of a failing run through the watched code, beside those of its passing neighbours. */
#ifndef GF_TRIAGE_PATHS_H
#define GF_TRIAGE_PATHS_H

#include "harness/triage/case.h"

/* A contrast is a neighbour that makes the same request, and gets what the case should have got. */
typedef struct gf_site_use {
    uint16_t failing,
        passing; /* how often it ran: in the failing run, and at most in a passing one */
    bool in_contrast;
    bool raised;        /* in a passing run */
    bool returned_tool; /* in a contrast */
} gf_site_use;

typedef struct gf_paths {
    gf_worker *worker;
    const gf_trace *trace; /* of the failing run; it lasts until the worker's next */
    const gf_access *end;  /* where the fault showed, or else the end of the trace */
    bool shown;
    gf_site_use *sites;
    char *tool; /* the one at fault, as a value shows it */
} gf_paths;

gf_paths gf_paths_trace(const gf_case *subject, gf_checker *observer);
void gf_paths_clear(gf_paths *paths);
/* What a line saw, a function returned or an exception said; may be empty. */
const char *gf_path_value(const gf_trace *trace, const gf_access *access);

#endif
