/* State that outlives a request, and values that belong to one caller. */
#ifndef GF_SCAN_STATE_H
#define GF_SCAN_STATE_H

#include "scan/analysis/slice.h"

typedef enum gf_lifetime {
    GF_FOR_A_CALL,   /* or for a thread, or nothing is known */
    GF_WITH_OBJECT,  /* as long as an object that may or may not be shared */
    GF_FOR_EVERYONE, /* as long as the process */
} gf_lifetime;

/* The variable that a read or a write works on, or on a part of. */
typedef struct gf_variable {
    const gf_symbol *symbol; /* NULL for a local, a parameter or the environment */
    const gf_value *root;    /* that names the symbol */
    const gf_name *field;    /* the last field or constant key on the way; may be NULL */
    gf_lifetime lifetime;
} gf_variable;

gf_variable gf_variable_of(const gf_value *access);
/* Whether a key on the way to it is a caller's own. */
bool gf_variable_is_keyed(const gf_value *access);
/* Whether the class's objects seem to serve one session or one request each. */
bool gf_class_is_per_caller(const gf_symbol *class);

/* Whether it is a parameter, a field or a call that has one of the labels, and is no list of such.
 */
bool gf_value_stands_for(const gf_value *value, gf_labels labels);
/* The parameter, request or context variable with one of `labels` that a value comes from. */
const gf_value *gf_value_origin(const gf_value *value, unsigned via, gf_labels labels);
/* The read of the current scope that a value depends on, or NULL. */
const gf_value *gf_value_scope(const gf_value *value);
/* Whether the code is one person's own program, an example or an adapter. */
bool gf_function_is_aside(const gf_function *function);

#endif
