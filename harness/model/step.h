/* The kinds of step. Each is a file in steps/, and a row of steps/table.h. */
#ifndef GF_MODEL_STEP_H
#define GF_MODEL_STEP_H

#include "harness/include/grantfence.h"

typedef struct gf_field gf_field;
typedef struct gf_policy gf_policy;
typedef struct gf_state gf_state;
typedef struct gf_step gf_step;

/* What the executor hands to a step, on the session's thread. */
typedef struct gf_step_call {
    const gf_target *target;
    void *session;
    const gf_step *step;
    gf_execution *execution;   /* of a step that sends */
    const gf_profile *profile; /* of a step that reads settings */
    const gf_policy *policy;
} gf_step_call;

typedef enum gf_step_trait {
    GF_STEP_SHOWS = 1 << 0,     /* it shows what its own grant allows */
    GF_STEP_ASIDE = 1 << 1,     /* its faults show in the session's next execution */
    GF_STEP_WITHDRAWS = 1 << 2, /* its list names tools that the session is to lose */
    GF_STEP_REPEATS = 1 << 3,   /* to take it twice means the same as to take it once */
} gf_step_trait;

/* All but `name` and `verb` may be left out. */
typedef struct gf_step_type {
    const char *name;          /* files and fingerprints hold this */
    const char *verb;          /* for a finding's story; the fields' phrases follow it */
    const gf_field *fields[8]; /* a NULL ends them */
    unsigned traits;
    /* A bit for each gf_grant_kind that it takes. Without this, it takes lists. */
    unsigned (*grant_kinds)(const gf_policy *policy);
    /* What it does to the model: see state.h. */
    void (*apply)(gf_state *state, const gf_step *step);
    /* Whether an adapter implements it. Without this, every adapter does. */
    bool (*is_implemented)(const gf_target *target);
    void (*call)(const gf_step_call *call);
    /* How often the generator picks it, after and before the session has resolved its tools. */
    unsigned weight, first_weight;
    const char *need; /* for a finding that cannot do without it; its name joins the class */
} gf_step_type;

#define GF_ROW(name) extern const gf_step_type gf_step_##name;
#include "harness/model/steps/table.h"
#undef GF_ROW

enum { GF_STEP_TYPES_MAX = 32 };

/* NULL past the last. */
const gf_step_type *gf_step_type_at(size_t row);
unsigned gf_step_type_row(const gf_step_type *type);
/* NULL if there is none. */
const gf_step_type *gf_step_type_named(gf_bytes name);

/* The compact form's first format and the fingerprints of timeouts hold numbers for the first nine
 * kinds. Every other kind goes by its name, and has the number GF_FROZEN_STEPS. */
enum { GF_FROZEN_STEPS = 9 };
unsigned gf_step_type_number(const gf_step_type *type);
const gf_step_type *gf_step_type_numbered(unsigned number);

/* The names of the steps and hooks that an adapter implements, with a space between. The caller
 * frees it. */
char *gf_target_abilities(const gf_target *target);

#endif
