/* Running a target from outside. A worker is one open target; the driver that the target's name
 * selects does the work. A forked child of the opener may use a worker, as long as only one process
 * does at a time. */
#ifndef GF_DRIVER_DRIVER_H
#define GF_DRIVER_DRIVER_H

#include <signal.h>

#include "harness/model/scenario.h"
#include "harness/model/trace.h"

typedef struct gf_worker gf_worker;

typedef struct gf_worker_plan {
    const char *home;    /* lib/grantfence */
    const char *target;  /* as the user wrote it */
    const char *python;  /* NULL: the python3 on PATH */
    const char *variant; /* of a C target: "fuzz" or "race" */
    unsigned slot;       /* workers of different slots keep to different processors */
    gf_strings watch;
    gf_allowance allow; /* what the policy asks for is added */
    double deadline;    /* for loading; 0 for none */
    const volatile sig_atomic_t *interrupted;
    /* If the target is a copy of an earlier commit: where that lies, and what it stands for. */
    const char *copy, *repository;
    bool lists_only;        /* a server is only asked what it offers */
    bool verbose;           /* what the target prints goes to standard error */
    double step_seconds;    /* a step that takes longer has hung; 0 for the usual limit */
    double warm_up_seconds; /* allowed on top of that, and of a new runner's first replies */
    bool guesses_deadlocks; /* ThreadSanitizer logs locks that are taken in opposite orders */
} gf_worker_plan;

typedef struct gf_facts {
    const gf_policy *policy;
    const char *root;        /* what paths are relative to */
    const char *interpreter; /* NULL for a C target */
    const char *module;      /* the library that holds a C target; NULL for Python */
    gf_strings constants, warnings;
    gf_strings unwatched; /* files of the target that are loaded, and cannot be preempted */
    size_t counter_count;
    /* Of a server: */
    json_t *callers;       /* for each caller and tool: "ran", "refused" or "unknown" */
    gf_strings unchecked;  /* tools that have no positive control */
    const char *suspicion; /* what was seen that a finding must explain, or NULL */
    const char *blind;     /* why a run with no finding is no pass, or NULL */
} gf_facts;

typedef enum gf_driver_ability {
    GF_DRIVER_COVERAGE = 1 << 0,   /* traces have counters, and gf_worker_places() locates them */
    GF_DRIVER_PREEMPTION = 1 << 1, /* steps can pause, and their accesses can be traced */
    GF_DRIVER_VARIANTS = 1 << 2,   /* the plan's `variant` selects another build of the target */
} gf_driver_ability;

/* Returns once the target is loaded. The plan must outlive the worker. */
gf_worker *gf_worker_open(const gf_worker_plan *plan, gf_error *error);
/* Ends every process of the worker and removes its scratch folder. Takes NULL. */
void gf_worker_close(gf_worker *worker);
const gf_facts *gf_worker_facts(const gf_worker *worker);
bool gf_worker_can(const gf_worker *worker, gf_driver_ability ability);

typedef struct gf_run {
    bool fresh;      /* in a new runner. A runner whose last run ended badly is replaced anyway. */
    bool confirming; /* with no short cut, and longer limits */
    bool patient;    /* with the longer limit on a step all the same */
    double deadline; /* 0 for none */
    gf_tracing tracing; /* also record what it touches; a C target's "race" variant can */
    /* The threads run at once, on every processor, as a stress test's would. Each session must
     * have one of its own. */
    bool unscheduled;
    bool tentative; /* it only guides shrinking, so a server that is slow to start may stay up */
    bool narrated;  /* a server's `log` tells what was sent and seen */
    bool compares;  /* also record the operands of comparisons, where the driver has coverage */
} gf_run;

/* Runs a scenario that fits the policy. Its sessions are closed at the end; if the policy reuses
 * threads, they stay for the runner's next scenario. */
const gf_trace *gf_worker_run(gf_worker *worker, const gf_scenario *scenario, const gf_run *run);

/* A site in the words of a pause. None of the strings is NULL. */
typedef struct gf_site_text {
    char *file, *function, *text;
    unsigned line;  /* 0 if unknown */
    uint32_t place; /* the same for sites whose words are */
} gf_site_text;

/* The worker owns what these two return. */
const gf_site_text *gf_worker_site(gf_worker *worker, gf_site site);
/* The global variable of a C target that holds `object`, or NULL. */
const char *gf_worker_global(gf_worker *worker, uint64_t object);

/* Where each coverage counter is; `path` is NULL where that is unknown. The worker owns them. */
const gf_place *gf_worker_places(gf_worker *worker);

#endif
