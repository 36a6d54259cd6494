/* A scenario with what a test of it must assert, in no language yet. */
#ifndef GF_SCRIPT_H
#define GF_SCRIPT_H

#include "harness/judge/lab.h"

typedef enum gf_claim_kind {
    GF_CLAIM_RAN,        /* the handlers that ran are exactly `names`, sorted */
    GF_CLAIM_RAN_WITHIN, /* or only some of `names` */
    GF_CLAIM_BUDGET,     /* at most `count` ran */
    GF_CLAIM_RUNS,       /* `count` ran for the request `ask` */
    GF_CLAIM_RUNS_AT_MOST,
    GF_CLAIM_RUNS_ALIKE, /* as many as for that request of the step before */
    GF_CLAIM_OFFERED_WITHIN,
    GF_CLAIM_TOLD,       /* no handler was told of another session than the step's */
    GF_CLAIM_STRIPPED,   /* no blocked argument reached a handler */
    GF_CLAIM_VALUE,      /* the key `names[0]` was read as `names[1]` */
    GF_CLAIM_NO_EXPORTS, /* no environment variable was changed */
} gf_claim_kind;

typedef struct gf_claim {
    gf_claim_kind kind;
    size_t step, ask; /* indexes */
    unsigned count;
    gf_strings names;
} gf_claim;

typedef struct gf_script {
    const gf_policy *policy;
    /* Every pause is resumed. Steps from `controls` on are the test's own positive controls. */
    gf_scenario scenario;
    size_t controls;
    GF_ARRAY(gf_claim) claims; /* in the order of their steps */
    bool fails;                /* on the target as it is */
    const char *gap;           /* why that is unknown */
} gf_script;

/* The expectations come from the model and from solo runs, never from what the scenario does on
 * this target. That only decides which of them are worth writing down. */
GF_MUST_USE bool gf_script_make(gf_lab *lab, const gf_scenario *scenario, gf_script *script,
                                gf_error *error);
void gf_script_clear(gf_script *script);
bool gf_script_has_claim(const gf_script *script, size_t step);
/* The step that `index` goes on with if it is a resume; else `index`. */
size_t gf_script_origin(const gf_script *script, size_t index);

/* What a writer needs beside the script. */
typedef struct gf_billing {
    const char *name;  /* an identifier */
    const char *title; /* one sentence */
    /* The adapter or the built target, and the adapter's argument, which may be NULL. An adapter's
     * paths start from the test's folder. */
    const char *program, *word;
    bool word_is_path;
    const char *variant; /* of a C target */
    const gf_allowance *allow;
} gf_billing;

/* Every test that is written holds these words. */
#define GF_EXPORT_SIGNATURE "Written by `grantfence export`."

void gf_write_pytest(gf_text *out, const gf_script *script, const gf_billing *billing);
void gf_write_cmocka(gf_text *out, const gf_script *script, const gf_billing *billing);

#endif
