/* Calls, and the loops that hide in expressions: comprehensions, `any()` and `.filter()`. */
#include <stdlib.h>

#include "scan/ir/builder.h"
#include "scan/link/library.h"

/* A loop that computes a value. */
typedef struct folding {
    gf_opcode loop;
    gf_local *result;
    gf_block *done;
} folding;

gf_value *gf_build_iteration(gf_builder *builder, gf_value *collection, gf_block *next,
                             gf_block *done)
{
    gf_block *body = gf_builder_block(builder);
    gf_builder_enter(builder, next);
    gf_builder_branch(builder, GF_EMIT(builder, GF_IR_MORE, collection), body, done);
    gf_builder_enter(builder, body);
    return GF_EMIT(builder, GF_IR_ITEM, collection);
}

static folding start_folding(gf_builder *builder, gf_opcode loop)
{
    folding fold = {loop, gf_local_declare(builder, NULL), gf_builder_block(builder)};
    unsigned kinds = loop == GF_IR_LOOP_ANY   ? GF_IS_FALSE
                     : loop == GF_IR_LOOP_ALL ? GF_IS_TRUE
                                              : GF_IS_NONE;
    gf_local_store(builder, fold.result,
                   loop >= GF_IR_LOOP_FILTER ? gf_emit(builder, GF_IR_COLLECTION, 0, NULL)
                                             : gf_emit_constant(builder, kinds));
    return fold;
}

/* Takes what the body made of `item`, and goes on to `next` or out of the loop. */
static void fold_in(gf_builder *builder, folding fold, gf_value *item, gf_value *made,
                    gf_block *next)
{
    if (fold.loop != GF_IR_LOOP_MAP) {
        gf_block *taken = gf_builder_block(builder);
        bool all = fold.loop == GF_IR_LOOP_ALL;
        gf_builder_branch(builder, made, all ? next : taken, all ? taken : next);
        gf_builder_enter(builder, taken);
        made = fold.loop >= GF_IR_LOOP_FIND
                   ? item
                   : gf_emit_constant(builder, all ? GF_IS_FALSE : GF_IS_TRUE);
    }
    if (fold.loop >= GF_IR_LOOP_FILTER) {
        gf_value *before = gf_local_load(builder, fold.result);
        gf_value *added = GF_EMIT(builder, GF_IR_ADD, before, made);
        made = GF_EMIT(builder, GF_IR_CHANGED, before, added);
    }
    gf_local_store(builder, fold.result, made);
    gf_builder_jump(builder, fold.loop >= GF_IR_LOOP_FILTER ? next : fold.done);
}

static gf_value *end_folding(gf_builder *builder, folding fold, const gf_local *latest)
{
    gf_scope_close(builder, latest);
    gf_builder_enter(builder, fold.done);
    return gf_local_load(builder, fold.result);
}

gf_value *gf_build_comprehension(gf_builder *builder, const gf_node *node, gf_opcode loop)
{
    const gf_local *latest = builder->file->latest;
    gf_symbol *class = builder->class;
    folding fold = start_folding(builder, loop);
    gf_block *next = fold.done;
    builder->class = NULL;
    GF_EACH_CHILD (clause, node) {
        gf_block *inner = gf_builder_block(builder);
        if (clause->kind == GF_LOOP) {
            gf_value *collection = gf_build_value(builder, gf_node_child(clause, GF_AS_VALUE));
            gf_value *item = gf_build_iteration(builder, collection, inner, next);
            gf_scope_declare_pattern(builder, gf_node_child(clause, GF_AS_TARGET));
            gf_build_assignment(builder, gf_node_child(clause, GF_AS_TARGET), item);
            next = inner;
        } else if (clause->role == GF_AS_TEST) {
            gf_build_condition(builder, clause, inner, next);
            gf_builder_enter(builder, inner);
        }
    }
    gf_value *made = gf_build_value(builder, gf_node_child(node, GF_AS_BODY));
    fold_in(builder, fold, made, made, next);
    builder->class = class;
    return end_folding(builder, fold, latest);
}

/* The callback's body, in place of a call of it. */
static gf_value *build_callback(gf_builder *builder, const gf_node *callback, gf_value *item)
{
    GF_EACH_CHILD (parameter, callback) {
        if (parameter->kind != GF_PARAMETER)
            continue;
        const gf_node *pattern = gf_node_child(parameter, GF_AS_TARGET);
        gf_scope_declare_pattern(builder, pattern);
        gf_build_assignment(builder, pattern, item);
        gf_local_store(builder, gf_local_declare(builder, parameter->name), item);
        item = gf_build_value(builder, NULL);
    }
    const gf_node *body = gf_node_child(callback, GF_AS_BODY);
    if (!gf_node_is(body, GF_BLOCK))
        return gf_build_value(builder, body);
    gf_construct construct = {builder->constructs, .on_return = gf_builder_block(builder),
                              .result = gf_local_declare(builder, NULL)};
    builder->constructs = &construct;
    gf_build_statement(builder, body);
    builder->constructs = construct.outer;
    gf_local_store(builder, construct.result, gf_emit_constant(builder, GF_IS_NONE));
    gf_builder_enter(builder, construct.on_return);
    return gf_local_load(builder, construct.result);
}

static gf_value *build_callback_loop(gf_builder *builder, const gf_node *receiver,
                                     const gf_node *callback, gf_opcode loop)
{
    const gf_local *latest = builder->file->latest;
    gf_symbol *class = builder->class;
    gf_value *collection = gf_build_value(builder, receiver);
    folding fold = start_folding(builder, loop);
    gf_block *next = gf_builder_block(builder);
    gf_value *item = gf_build_iteration(builder, collection, next, fold.done);
    builder->class = NULL;
    fold_in(builder, fold, item, build_callback(builder, callback, item), next);
    builder->class = class;
    return end_folding(builder, fold, latest);
}

static bool is_address(const gf_node *node)
{
    return node->kind == GF_OPERATION && node->op == GF_OP_INTERSECT &&
           node->size == node[1].size + 1;
}

/* What the call does to the caller's variables. */
static void build_effects(gf_builder *builder, const gf_node *node, gf_opcode hint, gf_value *call)
{
    const gf_node *callee = gf_node_first(node), *first = gf_node_child(node, GF_AS_ARGUMENT);
    if (hint == GF_IR_FILL && first != NULL)
        gf_build_assignment(builder, is_address(first) ? first + 1 : first, call);
    else if (hint >= GF_IR_SET && hint <= GF_IR_REMOVE && gf_node_is(callee, GF_FIELD))
        gf_build_change(builder, gf_node_first(callee), call);
    GF_EACH_CHILD (argument, node)
        if (is_address(argument))
            gf_build_change(builder, argument + 1, call);
    if (hint == GF_IR_EXIT)
        gf_builder_leave(builder, GF_IR_RAISE, call);
}

gf_value *gf_build_call(gf_builder *builder, const gf_node *node)
{
    const gf_node *callee = gf_node_child(node, GF_AS_CALLEE),
                  *first = gf_node_child(node, GF_AS_ARGUMENT);
    bool on_receiver = gf_node_is(callee, GF_FIELD);
    gf_name *name = on_receiver || gf_node_is(callee, GF_NAME) ? callee->name : NULL;
    gf_opcode hint = gf_library_hint(builder->file->module->file.language, name, on_receiver);
    if (hint >= GF_IR_LOOP_ANY && gf_node_is(first, GF_COMPREHENSION))
        return gf_build_comprehension(builder, first, hint);
    if (hint >= GF_IR_LOOP_ANY && on_receiver && gf_node_is(first, GF_LAMBDA))
        return build_callback_loop(builder, gf_node_first(callee), first, hint);

    GF_ARRAY(gf_value *) operands = {0};
    gf_value *operand = gf_build_value(builder, on_receiver ? gf_node_first(callee) : callee);
    GF_PUSH(&operands, operand);
    GF_EACH_CHILD (argument, node) {
        if (argument->role != GF_AS_ARGUMENT || (hint == GF_IR_FILL && argument == first))
            continue;
        operand = gf_build_value(builder, argument);
        GF_PUSH(&operands, operand);
    }
    builder->line = node->line;
    gf_value *call = gf_emit(builder, GF_IR_CALL, operands.count, operands.items);
    free(operands.items);
    call->name = name;
    call->flags = GF_WAS_CALL | (on_receiver ? GF_ON_RECEIVER : 0) |
                  (on_receiver && (callee->flags & GF_ARROW) ? GF_BY_ARROW : 0);
    gf_builder_may_raise(builder);
    build_effects(builder, node, hint, call);
    return call;
}
