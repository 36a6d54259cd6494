/* What the files that build a function's code share. While it is built, a local variable is loaded
 * and stored like any other; gf_builder_finish() then puts values in their place. */
#ifndef GF_BUILDER_H
#define GF_BUILDER_H

#include "scan/ir/code.h"

typedef struct gf_builder gf_builder;

typedef struct gf_local {
    gf_name *name;
    struct gf_local *shadowed, *earlier; /* in its bucket, and among all that are in scope */
    gf_builder *owner;
    gf_symbol *symbol;  /* if it lives outside the function, or is captured */
    gf_symbol *self_of; /* the class, if it is a method's own object */
    bool in_memory;     /* others write it too, so each use goes through the symbol */
    bool is_parameter;
    uint32_t assignments;
    gf_value *first; /* the value of the first of those */
} gf_local;

typedef struct gf_draft_block {
    gf_block block;
    uint32_t index;
    bool reached;
} gf_draft_block;

typedef struct gf_draft {
    gf_value value;
    gf_local *local;       /* that it loads or stores */
    gf_value *replacement; /* that it turned out to be */
    gf_value *final;
} gf_draft;

/* A construct that `break`, `continue` or `return` has to leave. */
typedef struct gf_construct {
    struct gf_construct *outer;
    gf_block *on_break, *on_continue;
    gf_block *on_return; /* of a callback that is written out, with its result */
    gf_local *result;
    const gf_node *finally; /* with the handler that is in force there */
    gf_block *handler;
} gf_construct;

enum { GF_LOCAL_BUCKETS = 256 };

/* What lasts while one file is built. */
typedef struct gf_file_builder {
    gf_module *module;
    gf_lexicon *names;
    gf_arena scratch;
    gf_local *buckets[GF_LOCAL_BUCKETS], *latest;
    long budget; /* of values: copies of `finally` blocks and phis can grow without bound */
} gf_file_builder;

typedef struct gf_goto_label {
    const gf_name *name;
    gf_block *block;
    bool is_placed;
} gf_goto_label;

struct gf_builder {
    gf_file_builder *file;
    gf_function *function;
    GF_ARRAY(gf_draft *) values;
    GF_ARRAY(gf_draft_block *) blocks;
    GF_ARRAY(gf_goto_label) labels;
    gf_block *block, *handler;
    gf_construct *constructs;
    gf_symbol *class;    /* whose body is being built */
    gf_value *undefined; /* what a variable holds before it is assigned */
    uint32_t line, statement_line;
};

/* builder.c: values and blocks. */
gf_value *gf_emit(gf_builder *builder, gf_opcode op, size_t count, gf_value *const *operands);
/* The operands must have been emitted already: the order of their evaluation is not fixed. */
#define GF_EMIT(builder, op, ...)                                                                  \
    gf_emit(builder, op, sizeof((gf_value *[]){__VA_ARGS__}) / sizeof(gf_value *),                 \
            (gf_value *[]){__VA_ARGS__})
gf_value *gf_emit_constant(gf_builder *builder, unsigned kinds);
/* Notes that what was just emitted can raise. */
void gf_builder_may_raise(gf_builder *builder);
gf_block *gf_builder_block(gf_builder *builder);
/* Goes on in `block`. The block before falls into it, unless it has ended. */
void gf_builder_enter(gf_builder *builder, gf_block *block);
/* These end the block. gf_builder_leave() takes GF_IR_RETURN or GF_IR_RAISE. */
void gf_builder_jump(gf_builder *builder, gf_block *target);
void gf_builder_branch(gf_builder *builder, gf_value *condition, gf_block *yes, gf_block *no);
void gf_builder_leave(gf_builder *builder, gf_opcode op, gf_value *value);

/* scopes.c: names. */
/* With no name, a variable of the builder's own. */
gf_local *gf_local_declare(gf_builder *builder, gf_name *name);
gf_local *gf_local_find(const gf_builder *builder, const gf_name *name);
gf_value *gf_local_load(gf_builder *builder, gf_local *local);
void gf_local_store(gf_builder *builder, gf_local *local, gf_value *value);
/* Declares the names that a pattern binds. */
void gf_scope_declare_pattern(gf_builder *builder, const gf_node *pattern);
/* Declares the names that belong to a function's body or a block. */
void gf_scope_declare_all(gf_builder *builder, const gf_node *body);
/* Forgets what was declared since `latest` was the file's. */
void gf_scope_close(gf_builder *builder, const gf_local *latest);
/* The symbol that a name means outside any function. */
gf_symbol *gf_scope_global(gf_builder *builder, gf_name *name);
gf_symbol *gf_scope_member(gf_builder *builder, gf_symbol *class, gf_name *name);
gf_value *gf_scope_load(gf_builder *builder, gf_name *name);
void gf_scope_store(gf_builder *builder, gf_name *name, gf_value *value);

/* expressions.c. A NULL node is an unknown value. */
gf_value *gf_build_value(gf_builder *builder, const gf_node *node);
void gf_build_condition(gf_builder *builder, const gf_node *node, gf_block *yes, gf_block *no);
void gf_build_assignment(gf_builder *builder, const gf_node *target, gf_value *value);
/* Gives the local that `object` lies in a new value, which `change` has had a part in. */
void gf_build_change(gf_builder *builder, const gf_node *object, gf_value *change);

/* calls.c */
gf_value *gf_build_call(gf_builder *builder, const gf_node *node);
gf_value *gf_build_comprehension(gf_builder *builder, const gf_node *node, gf_opcode loop);
/* Starts a loop's body and gives its item. `next` goes round again, and `done` comes after. */
gf_value *gf_build_iteration(gf_builder *builder, gf_value *collection, gf_block *next,
                             gf_block *done);

/* statements.c */
void gf_build_statement(gf_builder *builder, const gf_node *node);

/* definitions.c */
gf_value *gf_build_function(gf_builder *builder, const gf_node *node);
gf_value *gf_build_class(gf_builder *builder, const gf_node *node);
void gf_build_import(gf_builder *builder, const gf_node *node);

/* ssa.c: moves the code into the function, and frees the builder's arrays. */
void gf_builder_finish(gf_builder *builder);

#endif
