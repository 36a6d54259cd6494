/* What one value is, seen from its own definition. */
#ifndef GF_VALUE_H
#define GF_VALUE_H

#include "scan/link/project.h"

static inline const gf_function *gf_function_of(const gf_value *value)
{
    return value->block->function;
}

static inline size_t gf_value_index(const gf_value *value)
{
    return (size_t)(value - gf_function_of(value)->values);
}

static inline const gf_value *gf_block_last(const gf_block *block)
{
    return block->count > 0 ? &block->values[block->count - 1] : NULL;
}

static inline bool gf_value_is(const gf_value *value, gf_opcode op)
{
    return value != NULL && value->op == op;
}

static inline bool gf_labels_have(gf_labels labels, gf_labels one, gf_labels other)
{
    return (labels & one) && (labels & other);
}

/* The value behind copies, conversions to text and keywords. */
const gf_value *gf_value_plain(const gf_value *value);
/* Whether two values of one function are computed alike. */
bool gf_value_same(const gf_value *left, const gf_value *right);
/* What a chain of fields and elements starts from. */
const gf_value *gf_value_base(const gf_value *value);
bool gf_value_is_self(const gf_value *value);
bool gf_value_is_text(const gf_value *value);
/* A constant, or a name that is spelled as one. */
bool gf_value_is_fixed(const gf_value *value);
/* STORE, SET, ADD or MERGE. */
bool gf_value_is_write(const gf_value *value);
/* What a write puts there; NULL if it has no operand for that. */
const gf_value *gf_write_value(const gf_value *write);
/* The key of a GET or a SET; NULL for a field. */
const gf_value *gf_access_key(const gf_value *access);
/* The operand that a call passes to its function's parameter, or NULL. */
const gf_value *gf_call_argument(const gf_value *call, const gf_value *parameter);
/* The context variable or thread-local that a GET, SET or REMOVE works on, or NULL. */
const gf_symbol *gf_access_context(const gf_value *access);

/* What its names suggest, and those of what it is a copy or an item of. */
gf_labels gf_value_labels(const gf_value *value);
/* Of its own name; a nameless function has those of the one around it. */
gf_labels gf_function_labels(const gf_function *function);
/* The class whose method it is, or lies in; NULL if there is none. */
const gf_symbol *gf_function_class(const gf_function *function);
/* The first parameter, other than the object itself, that has one of the labels and is no list. */
const gf_value *gf_function_parameter(const gf_function *function, gf_labels labels);
/* As the source would write it. Fingerprints are made of this. */
void gf_value_spell(const gf_value *value, gf_text *text);

#endif
