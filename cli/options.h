/* What a command was asked to do, and the table of options that fills it. */
#ifndef GF_OPTIONS_H
#define GF_OPTIONS_H

#include <signal.h>
#include <stdint.h>

#include "base/error.h"
#include "harness/model/allowance.h"

/* It owns its strings, but for `home`. An option that nobody gave is zero or its default. */
typedef struct gf_options {
    const char *home; /* lib/grantfence */
    double started;   /* by gf_clock_now() */
    const volatile sig_atomic_t *interrupted;
    uint64_t given; /* a bit for each row of the table */

    gf_strings operands;
    double time, step_timeout;
    uint64_t runs, seed, jobs;
    char *corpus, *python, *engine;
    bool first, all, no_scan, quiet, verbose, help;
    gf_strings formats, outputs;
    char *config, *baseline, *since;
    bool update_baseline;
    gf_strings scan, exclude, grant_words, session_words, scope_words, watch;
    gf_allowance allow;

    gf_strings known; /* the baseline's fingerprints */
    /* What the run is compared with; each may be NULL, and none is owned. */
    const struct gf_baseline *against;
    const struct gf_tree *tree;
    /* Where scanned paths start in the project of grantfence.yml, so that every command gives a
     * static finding the same fingerprint; else NULL. */
    char *root;
    /* A target's name in grantfence.yml, which also starts its fingerprints; else NULL. */
    char *label;
    /* With several targets, the options of each. Its one operand is the target. */
    GF_ARRAY(struct gf_options *) targets;
} gf_options;

typedef enum gf_option_kind {
    GF_OPTION_FLAG,    /* bool */
    GF_OPTION_SECONDS, /* double */
    GF_OPTION_NUMBER,  /* uint64_t */
    GF_OPTION_STRING,  /* char * */
    GF_OPTION_LIST,    /* gf_strings: the option may be repeated */
} gf_option_kind;

typedef struct gf_option {
    const char *name; /* NULL ends the table */
    const char *value_name;
    gf_option_kind kind;
    size_t offset;
    const char *help;
    const char *fallback; /* the default, as it would be typed; may be NULL */
    /* Judges a value before it is stored; may be NULL. */
    bool (*check)(const char *value, gf_error *error);
} gf_option;

extern const gf_option gf_option_table[];

const gf_option *gf_option_find(const char *name);
/* Stores `value`, which is NULL for a flag. The error names the value but not the option. */
GF_MUST_USE bool gf_option_set(gf_options *options, const gf_option *option, const char *value,
                               gf_error *error);

/* Zeroes `options` and gives it the defaults, a random seed among them. */
void gf_options_init(gf_options *options);
bool gf_options_given(const gf_options *options, const char *name);
/* When the command must end, by gf_clock_now(); 0 without --time. */
double gf_options_deadline(const gf_options *options);
/* The options of each target in turn, which for a lone one are `options`; NULL past the last. */
const gf_options *gf_options_target(const gf_options *options, size_t index);
/* A copy that owns its strings, and has no `targets`. */
gf_options gf_options_copy(const gf_options *options);
void gf_options_clear(gf_options *options);

#endif
