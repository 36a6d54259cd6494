/* What the drivers of C and Python targets share: one contained process loads the target, and forks
 * a runner whenever a fresh one is needed. */
#ifndef GF_DRIVER_FORKED_FORKED_H
#define GF_DRIVER_FORKED_FORKED_H

#include "harness/driver/driver_type.h"

/* Where a runner was, by what it printed as it ended. Its owner frees it. */
typedef struct gf_stack_report {
    gf_text detail;
    gf_text path; /* empty if unknown */
    unsigned line;
} gf_stack_report;

typedef void gf_stack_reader(const gf_facts *facts, gf_bytes output, gf_stack_report *report);

typedef struct gf_forked_language {
    gf_stack_reader *read_crash; /* may be NULL */
    gf_stack_reader *read_hang;  /* of a runner that was sent SIGABRT */
} gf_forked_language;

/* `argv` starts a program that calls gf_worker_serve(). It is taken over, even on failure. */
gf_worker *gf_forked_open(const gf_worker_plan *plan, gf_strings argv,
                          const gf_forked_language *language, gf_error *error);
/* `path` as the worker needs it, which has another working folder. The caller frees it. */
char *gf_forked_path(const char *path);

/* The rest of a gf_driver_type. */
const gf_trace *gf_forked_run(gf_worker *base, const gf_scenario *scenario, const gf_run *run);
void gf_forked_close(gf_worker *base);
const gf_place *gf_forked_places(gf_worker *base);
const gf_site_text *gf_forked_site(gf_worker *base, gf_site site);
const char *gf_forked_global(gf_worker *base, uint64_t object);

#endif
