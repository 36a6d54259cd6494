/* What each rule means. Reports, `grantfence explain` and docs/rules.md all read this table. */
#ifndef GF_RULE_H
#define GF_RULE_H

#include "harness/support/text.h"

typedef struct gf_rule {
    const char *id;
    const char *summary;     /* one lower-case clause */
    const char *description; /* a few sentences */
    const char *fix;         /* one lower-case clause */
    const char *languages;   /* what a static rule reads; NULL for a dynamic rule */
    const char *confirms;    /* for a dynamic rule: the static rules it can confirm, by spaces */
} gf_rule;

/* NULL if there is no such rule. */
const gf_rule *gf_rule_find(const char *id);
/* The dynamic rules, then the static ones; NULL past the last. */
const gf_rule *gf_rule_at(size_t index);

typedef enum gf_example { GF_EXAMPLE_FAULTY, GF_EXAMPLE_FIXED } gf_example;

/* Adds a few lines of Python, indented by four spaces. */
void gf_rule_write_example(const gf_rule *rule, gf_example version, gf_text *text);

#endif
