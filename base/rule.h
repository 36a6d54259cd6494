/* What a rule means, for the reports, `grantfence explain` and docs/rules.md. */
#ifndef GF_RULE_H
#define GF_RULE_H

#include "base/text.h"

typedef struct gf_rule {
    const char *id;
    const char *summary;     /* one lower-case clause */
    const char *description; /* a few sentences */
    const char *fix;         /* one lower-case clause */
    const char *languages;   /* what a static rule reads; NULL for a dynamic rule */
    const char *confirms;    /* for a dynamic rule: the static rules it can confirm, by spaces */
    /* A few lines of Python. One that starts with `-` is only in the faulty version, and one with
     * `+` only in the fixed one. */
    const char *example;
} gf_rule;

/* A table of rules. It gives NULL past the last. */
typedef const gf_rule *gf_rule_list(size_t index);

/* NULL if there is no such rule. */
const gf_rule *gf_rule_find(gf_rule_list *rules, const char *id);

typedef enum gf_example { GF_EXAMPLE_FAULTY, GF_EXAMPLE_FIXED } gf_example;

/* Adds a few lines of Python, indented by four spaces. */
void gf_rule_write_example(const gf_rule *rule, gf_example version, gf_text *text);

#endif
