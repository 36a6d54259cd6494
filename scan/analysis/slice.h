/* Where a value comes from: a bounded search backwards through the code, nearest first. */
#ifndef GF_SLICE_H
#define GF_SLICE_H

#include "scan/analysis/value.h"

/* How far a search goes. With none of these it follows only what keeps a value whole: copies,
 * joining paths, and variables that a nested function captured. */
enum {
    GF_VIA_PARTS = 1,    /* items, fields, and what was put into a collection or a text */
    GF_VIA_OPERANDS = 3, /* whatever it is computed from */
    GF_VIA_FILTERS = 4,  /* the tests that let an item into a collection */
    GF_VIA_CALLERS = 8,  /* a parameter's arguments and default */
    GF_VIA_RESULTS = 16, /* what a called function returns */
    GF_VIA_MEMORY = 32,  /* what is stored in a member or a global */
    GF_VIA_DATA = GF_VIA_OPERANDS | GF_VIA_FILTERS,
    GF_VIA_PROJECT = GF_VIA_CALLERS | GF_VIA_RESULTS | GF_VIA_MEMORY,
};

typedef enum gf_advice { GF_GO_ON, GF_GO_NO_FURTHER, GF_FOUND } gf_advice;
typedef gf_advice gf_visitor(const gf_value *value, void *context);

/* The first value, `from` included, that `visit` finds. `from` may be NULL. */
const gf_value *gf_slice(const gf_value *from, unsigned via, gf_visitor *visit, void *context);
const gf_value *gf_slice_op(const gf_value *from, unsigned via, gf_opcode op);
/* It passes over constants. */
const gf_value *gf_slice_labels(const gf_value *from, unsigned via, gf_labels labels);
bool gf_slice_reaches(const gf_value *from, unsigned via, const gf_value *source);
/* A function that calling `callee` may run, for which `wanted` holds; NULL if none is known. */
const gf_function *gf_slice_callee(const gf_value *callee, bool (*wanted)(const gf_function *));

enum { GF_MAX_TESTS = 8 };

/* The conditions that lead to a block within the innermost loop, nearest first. Returns how many.
 */
size_t gf_block_tests(const gf_block *block, const gf_value *tests[GF_MAX_TESTS]);

#endif
