/* The parts that steps are made of. A field knows its JSON, its compact form, what a policy
 * allows of it, and its words; each is a file in fields/. */
#ifndef GF_MODEL_FIELD_H
#define GF_MODEL_FIELD_H

#include "harness/model/codec_values.h"
#include "harness/model/document_values.h"

/* Any function may be NULL. */
struct gf_field {
    gf_json_field keys[3];
    /* A flag of the step needs no function. Its key is the first of `keys`. */
    struct {
        size_t offset;                               /* of a bool in gf_step; 0 for none */
        bool (*is_allowed)(const gf_policy *policy); /* may be NULL */
        const char *need, *phrase;
    } flag;
    /* A field that is one of a few numbers is drawn at random, and shrinks towards 0. */
    struct {
        size_t offset;  /* of an unsigned in gf_step */
        unsigned count; /* 0 for any other field */
    } choice;

    bool (*read)(gf_document_reader *in, const json_t *object, gf_step *step);
    void (*write)(json_t *object, const gf_step *step, const gf_policy *policy);
    void (*encode)(gf_text *out, const gf_step *step);
    void (*decode)(gf_decoder *in, gf_step *step);
    /* Sets its part of `step` to the nearest to `given` that the policy allows. */
    void (*fit)(gf_step *step, const gf_step *given, const gf_policy *policy);
    /* Why `fit` would change it: for any target, or for this one. They follow "step 3 ". */
    const char *(*find_nonsense)(const gf_step *step);
    bool (*check)(const gf_step *step, const gf_policy *policy, gf_error *error);
    void (*describe)(gf_text *text, const gf_step *step, const gf_scenario *scenario,
                     const gf_policy *policy);
};

extern const gf_field gf_field_grant;
extern const gf_field
    gf_field_server; /* `transport`; its compact form holds the four flags below */
extern const gf_field gf_field_empty_token;
extern const gf_field gf_field_kernel;  /* `reuse_kernel` */
extern const gf_field gf_field_child;   /* `child_fails` */
extern const gf_field gf_field_overlap; /* `overlaps` */
extern const gf_field gf_field_requests;
extern const gf_field gf_field_profile; /* `profile` and `route` */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GF_EACH_FIELD(field, step)                                                                 \
    for (const gf_field *const *field = (step)->type->fields; *field != NULL; field++)
/* NOLINTEND(bugprone-macro-parentheses) */

bool gf_step_has(const gf_step *step, const gf_field *wanted);

/* False for a field that is no flag. */
static inline bool gf_step_flag(const gf_step *step, const gf_field *field)
{
    return field->flag.offset != 0 && *(const bool *)((const char *)step + field->flag.offset);
}

static inline void gf_step_set_flag(gf_step *step, const gf_field *field, bool value)
{
    if (field->flag.offset != 0)
        *(bool *)((char *)step + field->flag.offset) = value;
}

static inline unsigned *gf_step_choice(gf_step *step, const gf_field *field)
{
    return (unsigned *)((char *)step + field->choice.offset);
}

static inline bool gf_flag_is_allowed(const gf_field *field, const gf_policy *policy)
{
    return field->flag.is_allowed == NULL || field->flag.is_allowed(policy);
}

/* `value`, if `allowed` has its bit, and else the first that it has. */
static inline unsigned gf_allowed_or_first(unsigned value, unsigned allowed)
{
    return value < 32 && (allowed >> value & 1) != 0 ? value : (unsigned)__builtin_ctz(allowed);
}

#endif
