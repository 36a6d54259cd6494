/* A scenario with what a test of it must assert, in no language yet. */
#ifndef GF_EXPORT_SCRIPT_H
#define GF_EXPORT_SCRIPT_H

#include "base/json.h"
#include "harness/model/scenario.h"
#include "harness/model/trace.h"
#include "harness/model/verdict.h"

typedef enum gf_assertion_kind {
    GF_ASSERT_RAN,        /* the handlers that ran are exactly `names`, sorted */
    GF_ASSERT_RAN_WITHIN, /* or only some of `names` */
    GF_ASSERT_BUDGET,     /* at most `count` ran */
    GF_ASSERT_RUNS,       /* `count` ran for the request `request` */
    GF_ASSERT_RUNS_AT_MOST,
    GF_ASSERT_RUNS_ALIKE, /* as many as for that request of the step before */
    GF_ASSERT_OFFERED_WITHIN,
    GF_ASSERT_TOLD,        /* no handler was told of another session than the step's */
    GF_ASSERT_STRIPPED,    /* no blocked argument reached a handler */
    GF_ASSERT_VALUE,       /* the key `names[0]` was read as `names[1]` */
    GF_ASSERT_NO_BREACHES, /* no scope, owner, secret or identity was */
    GF_ASSERT_NO_EXPORTS,  /* no environment variable was changed */
} gf_assertion_kind;

typedef struct gf_assertion {
    gf_assertion_kind kind;
    size_t step, request; /* indexes */
    unsigned count;
    gf_strings names;
} gf_assertion;

typedef struct gf_script {
    const gf_policy *policy;
    /* Every pause is resumed. Steps from `controls` on are the test's own positive controls. */
    gf_scenario scenario;
    size_t controls;
    GF_ARRAY(gf_assertion) assertions; /* in the order of their steps */
    struct gf_observation *seen;       /* for each step */
} gf_script;

/* What the step at `index` reads when its session runs alone, by key; NULL if that is unknown. */
typedef struct gf_solo_source {
    json_t *(*expected)(void *context, const gf_scenario *scenario, size_t index);
    void *context;
} gf_solo_source;

/* Plan the script, run its scenario, and pass on that run's trace and then its verdict. The
 * expectations come from the model and from solo runs. The run only decides which of them are worth
 * writing down. */
GF_MUST_USE bool gf_script_plan(const gf_policy *policy, const gf_scenario *scenario,
                                gf_script *script, gf_error *error);
void gf_script_observe(gf_script *script, const gf_trace *trace);
GF_MUST_USE bool gf_script_assert(gf_script *script, const gf_verdict *verdict,
                                  const gf_solo_source *solo, gf_error *error);
void gf_script_clear(gf_script *script);
bool gf_script_has_assertion(const gf_script *script, size_t step);
/* The step that `index` goes on with if it is a resume; else `index`. */
size_t gf_script_origin(const gf_script *script, size_t index);

/* What a writer needs beside the script. */
typedef struct gf_test_header {
    const char *name;  /* an identifier */
    const char *title; /* one sentence */
    /* The adapter or the built target, and the adapter's argument, which may be NULL. An adapter's
     * paths start from the test's folder. */
    const char *program, *word;
    bool word_is_path;
    const char *variant; /* of a C target */
    const gf_allowance *allow;
} gf_test_header;

/* Every test that is written holds these words. */
#define GF_EXPORT_SIGNATURE "Written by `grantfence export`."

void gf_write_pytest(gf_text *out, const gf_script *script, const gf_test_header *header);
void gf_write_cmocka(gf_text *out, const gf_script *script, const gf_test_header *header);

#endif
