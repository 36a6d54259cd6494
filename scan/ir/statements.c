/* Statements, as blocks and the edges between them. */
#include "scan/ir/builder.h"
#include "scan/link/library.h"

static void build_role(gf_builder *builder, const gf_node *node, gf_role role)
{
    GF_EACH_CHILD (child, node)
        if (child->role == role)
            gf_build_statement(builder, child);
}

static void build_block(gf_builder *builder, const gf_node *node)
{
    const gf_local *latest = builder->file->latest;
    bool hoists = !builder->file->module->semantics->binds_by_assigning;
    gf_scope_declare_all(builder, node);
    for (int pass = !hoists; pass < 2; pass++)
        GF_EACH_CHILD (child, node)
            if ((hoists && (child->kind == GF_FUNCTION || child->kind == GF_IMPORT)) == (pass == 0))
                gf_build_statement(builder, child);
    if (hoists)
        gf_scope_close(builder, latest);
}

static void build_if(gf_builder *builder, const gf_node *node)
{
    gf_block *yes = gf_builder_block(builder), *no = gf_builder_block(builder);
    gf_block *done = gf_node_child(node, GF_AS_ELSE) ? gf_builder_block(builder) : no;
    gf_build_condition(builder, gf_node_child(node, GF_AS_TEST), yes, no);
    gf_builder_enter(builder, yes);
    build_role(builder, node, GF_AS_BODY);
    gf_builder_jump(builder, done);
    if (done != no) {
        gf_builder_enter(builder, no);
        build_role(builder, node, GF_AS_ELSE);
    }
    gf_builder_enter(builder, done);
}

static void start_loop(gf_builder *builder, const gf_node *node, gf_block *top, gf_block *ended)
{
    const gf_node *test = gf_node_child(node, GF_AS_TEST),
                  *target = gf_node_child(node, GF_AS_TARGET);
    if (target != NULL) {
        gf_value *collection = gf_build_value(builder, gf_node_child(node, GF_AS_VALUE));
        if (!builder->file->module->semantics->binds_by_assigning)
            gf_scope_declare_pattern(builder, target);
        gf_build_assignment(builder, target, gf_build_iteration(builder, collection, top, ended));
        return;
    }
    gf_block *body = gf_builder_block(builder);
    if (test != NULL && gf_node_is(gf_node_first(node), GF_BLOCK))
        gf_builder_jump(builder, body); /* do ... while */
    gf_builder_enter(builder, top);
    if (test != NULL)
        gf_build_condition(builder, test, body, ended);
    gf_builder_enter(builder, body);
}

static void build_loop(gf_builder *builder, const gf_node *node)
{
    const gf_local *latest = builder->file->latest;
    bool has_step = gf_node_child(node, GF_AS_STEP), has_else = gf_node_child(node, GF_AS_ELSE);
    gf_block *top = gf_builder_block(builder), *done = gf_builder_block(builder);
    gf_block *ended = has_else ? gf_builder_block(builder) : done;
    gf_construct loop = {builder->constructs, .on_break = done,
                         .on_continue = has_step ? gf_builder_block(builder) : top};
    gf_scope_declare_all(builder, node);
    build_role(builder, node, GF_AS_START);
    start_loop(builder, node, top, ended);
    builder->constructs = &loop;
    build_role(builder, node, GF_AS_BODY);
    builder->constructs = loop.outer;
    if (has_step) {
        gf_builder_enter(builder, loop.on_continue);
        build_role(builder, node, GF_AS_STEP);
    }
    gf_builder_jump(builder, top);
    if (has_else) {
        gf_builder_enter(builder, ended);
        build_role(builder, node, GF_AS_ELSE);
    }
    gf_builder_enter(builder, done);
    if (!builder->file->module->semantics->binds_by_assigning)
        gf_scope_close(builder, latest);
}

static void build_switch(gf_builder *builder, const gf_node *node)
{
    const gf_local *latest = builder->file->latest;
    const gf_node *body = gf_node_child(node, GF_AS_BODY);
    bool falls = builder->file->module->semantics->cases_fall_through;
    gf_value *subject = gf_build_value(builder, gf_node_child(node, GF_AS_TEST));
    gf_block *done = gf_builder_block(builder), *test = gf_builder_block(builder),
             *otherwise = done;
    gf_construct construct = {builder->constructs, .on_break = falls ? done : NULL};
    gf_builder_jump(builder, test);
    gf_scope_declare_all(builder, body);
    builder->constructs = &construct;
    GF_EACH_CHILD (arm, body) {
        const gf_node *label = falls ? gf_node_child(arm, GF_AS_VALUE) : gf_node_first(arm);
        gf_block *start = gf_builder_block(builder);
        if (arm->kind != GF_CASE)
            continue;
        gf_builder_jump(builder, falls ? start : done);
        if (label != NULL) {
            gf_builder_enter(builder, test);
            gf_value *wanted = gf_build_value(builder, label);
            test = gf_builder_block(builder);
            gf_builder_branch(builder, GF_EMIT(builder, GF_IR_EQUAL, subject, wanted), start, test);
        } else {
            otherwise = start;
        }
        gf_builder_enter(builder, start);
        GF_EACH_CHILD (statement, arm)
            if (statement != label)
                gf_build_statement(builder, statement);
    }
    builder->constructs = construct.outer;
    gf_builder_jump(builder, done);
    gf_builder_enter(builder, test);
    gf_builder_jump(builder, otherwise);
    gf_builder_enter(builder, done);
    if (falls)
        gf_scope_close(builder, latest);
}

/* Each way out of a `try` has a copy of its `finally`. */
static void build_finally(gf_builder *builder, const gf_construct *construct)
{
    if (construct->finally == NULL || builder->block == NULL || builder->file->budget < 0)
        return;
    gf_construct *constructs = builder->constructs;
    gf_block *handler = builder->handler;
    uint32_t line = builder->line, statement_line = builder->statement_line;
    builder->constructs = construct->outer;
    builder->handler = construct->handler;
    gf_builder_enter(builder, gf_builder_block(builder));
    gf_build_statement(builder, construct->finally);
    builder->constructs = constructs;
    builder->handler = handler;
    builder->line = line;
    builder->statement_line = statement_line;
}

static void build_exit(gf_builder *builder, const gf_node *node)
{
    gf_value *value = NULL;
    if (node->kind == GF_RETURN)
        value = node->size > 1 ? gf_build_value(builder, node + 1)
                               : gf_emit_constant(builder, GF_IS_NONE);
    builder->line = node->line;
    for (const gf_construct *each = builder->constructs; each != NULL; each = each->outer) {
        gf_block *target = value                    ? each->on_return
                           : node->kind == GF_BREAK ? each->on_break
                                                    : each->on_continue;
        build_finally(builder, each);
        if (target == NULL)
            continue;
        if (value != NULL)
            gf_local_store(builder, each->result, value);
        gf_builder_jump(builder, target);
        return;
    }
    if (value != NULL)
        gf_builder_leave(builder, GF_IR_RETURN, value);
}

static gf_value *start_handler(gf_builder *builder, gf_block *block, const gf_block *tried,
                               gf_value *types)
{
    gf_builder_enter(builder, block);
    block->tried_first = tried->tried_first;
    block->tried_end = tried->tried_end;
    return gf_emit(builder, GF_IR_CAUGHT, types != NULL, &types);
}

/* Goes on in the block for the errors that it does not take, if there can be any. */
static void build_catch(gf_builder *builder, const gf_node *node, const gf_block *tried,
                        gf_block *done)
{
    const gf_local *latest = builder->file->latest;
    const gf_node *types = gf_node_child(node, GF_AS_VALUE),
                  *name = gf_node_child(node, GF_AS_ARGUMENT);
    gf_block *start = gf_builder_block(builder), *other = NULL;
    gf_scope_declare_pattern(builder, name);
    if (gf_node_is(types, GF_ASSIGN)) {
        name = gf_node_child(types, GF_AS_TARGET);
        types = gf_node_child(types, GF_AS_VALUE);
    }
    builder->line = builder->statement_line = node->line;
    gf_value *taken = NULL;
    if (types != NULL && gf_library_hint(builder->file->module->file.language, types->name,
                                         false) != GF_IR_ANY_ERROR) {
        taken = gf_build_value(builder, types);
        other = gf_builder_block(builder);
        gf_builder_branch(builder, gf_build_value(builder, NULL), start, other);
    }
    gf_build_assignment(builder, name, start_handler(builder, start, tried, taken));
    build_role(builder, node, GF_AS_BODY);
    gf_builder_jump(builder, done);
    if (!builder->file->module->semantics->binds_by_assigning)
        gf_scope_close(builder, latest);
    if (other != NULL)
        gf_builder_enter(builder, other);
}

/* Builds the body, and gives the block that its errors go to, which knows the body's extent. */
static gf_block *build_guarded(gf_builder *builder, const gf_node *node)
{
    gf_block *outer = builder->handler, *landing = gf_builder_block(builder);
    landing->tried_first = builder->blocks.count;
    gf_builder_enter(builder, gf_builder_block(builder));
    builder->handler = landing;
    build_role(builder, node, GF_AS_BODY);
    builder->handler = outer;
    landing->tried_end = builder->blocks.count;
    if (builder->block != NULL)
        gf_builder_enter(builder, gf_builder_block(builder));
    return landing;
}

static void raise_again(gf_builder *builder)
{
    if (builder->block != NULL)
        gf_builder_leave(builder, GF_IR_RAISE, gf_build_value(builder, NULL));
}

static void build_try(gf_builder *builder, const gf_node *node)
{
    gf_construct construct = {builder->constructs, .finally = gf_node_child(node, GF_AS_FINALLY),
                              .handler = builder->handler};
    gf_block *done = gf_builder_block(builder),
             *unwind = construct.finally ? gf_builder_block(builder) : NULL;
    builder->constructs = &construct;
    builder->handler = unwind ? unwind : builder->handler;
    gf_block *landing = build_guarded(builder, node);
    build_role(builder, node, GF_AS_ELSE);
    gf_builder_jump(builder, done);
    gf_builder_enter(builder, landing);
    GF_EACH_CHILD (child, node)
        if (child->kind == GF_CATCH)
            build_catch(builder, child, landing, done);
    raise_again(builder);
    builder->constructs = construct.outer;
    builder->handler = construct.handler;
    if (unwind != NULL) {
        gf_builder_enter(builder, unwind);
        build_finally(builder, &construct);
        raise_again(builder);
    }
    gf_builder_enter(builder, done);
    build_finally(builder, &construct);
}

static void build_with(gf_builder *builder, const gf_node *node)
{
    const gf_node *call = gf_node_child(node, GF_AS_VALUE);
    const gf_node *callee = gf_node_is(call, GF_CALL) ? gf_node_first(call) : NULL;
    if (callee == NULL || gf_library_hint(builder->file->module->file.language, callee->name,
                                          false) != GF_IR_SUPPRESS) {
        GF_EACH_CHILD (child, node)
            gf_build_statement(builder, child);
        return;
    }
    gf_block *landing = build_guarded(builder, node), *done = gf_builder_block(builder);
    gf_builder_jump(builder, done);
    gf_builder_enter(builder, landing);
    builder->line = builder->statement_line = node->line;
    start_handler(builder, gf_builder_block(builder), landing, NULL);
    gf_builder_enter(builder, done);
}

static gf_goto_label *label_named(gf_builder *builder, const gf_name *name)
{
    for (size_t i = builder->labels.count; i-- > 0;)
        if (builder->labels.items[i].name == name)
            return &builder->labels.items[i];
    GF_PUSH(&builder->labels, (gf_goto_label){name, gf_builder_block(builder), false});
    return &builder->labels.items[builder->labels.count - 1];
}

static void build_anchor(gf_builder *builder, const gf_node *node)
{
    gf_goto_label *label = label_named(builder, node->name);
    /* Both branches of an `#if` may have the label. */
    if (!label->is_placed)
        gf_builder_enter(builder, label->block);
    label->is_placed = true;
    GF_EACH_CHILD (child, node)
        gf_build_statement(builder, child);
}

static void build_assert(gf_builder *builder, const gf_node *node)
{
    gf_block *holds = gf_builder_block(builder), *fails = gf_builder_block(builder);
    gf_build_condition(builder, gf_node_first(node), holds, fails);
    gf_builder_enter(builder, fails);
    gf_builder_leave(builder, GF_IR_RAISE,
                     gf_build_value(builder, gf_node_next(gf_node_first(node))));
    gf_builder_enter(builder, holds);
}

static bool assigns_strings(const gf_node *assignment)
{
    const gf_node *value = gf_node_child(assignment, GF_AS_VALUE);
    return gf_node_is(value, GF_COLLECTION) && gf_node_is(gf_node_first(value), GF_STRING);
}

static void build_declaration(gf_builder *builder, const gf_node *node)
{
    const gf_node *type = gf_node_child(node, GF_AS_TYPE);
    GF_EACH_CHILD (child, node) {
        /* `struct session *s = argument` says what a thread's argument is. */
        const gf_node *source = gf_node_child(child, GF_AS_VALUE);
        const gf_local *given =
            type && gf_node_is(source, GF_NAME) ? gf_local_find(builder, source->name) : NULL;
        if (given != NULL && given->is_parameter && given->owner == builder && given->first &&
            !(gf_name_labels(given->first->bound) & ~GF_ONE_WORD))
            given->first->bound = type->name;
        /* A static variable's first value is not given to it on each call, but a table of names
         * keeps that value. */
        bool runs = !(node->flags & GF_STATIC) || builder->function->outer == NULL ||
                    assigns_strings(child);
        if ((child->kind == GF_ASSIGN && runs) || child->kind == GF_IMPORT)
            gf_build_statement(builder, child);
    }
}

void gf_build_statement(gf_builder *builder, const gf_node *node)
{
    builder->line = builder->statement_line = node->line;
    switch (node->kind) {
    case GF_MODULE:
    case GF_BLOCK:
        build_block(builder, node);
        break;
    case GF_IF:
        build_if(builder, node);
        break;
    case GF_LOOP:
        build_loop(builder, node);
        break;
    case GF_SWITCH:
        build_switch(builder, node);
        break;
    case GF_TRY:
        build_try(builder, node);
        break;
    case GF_WITH:
        build_with(builder, node);
        break;
    case GF_RETURN:
    case GF_BREAK:
    case GF_CONTINUE:
        build_exit(builder, node);
        break;
    case GF_RAISE:
        gf_builder_leave(builder, GF_IR_RAISE, gf_build_value(builder, gf_node_first(node)));
        break;
    case GF_GOTO:
        gf_builder_jump(builder, label_named(builder, node->name)->block);
        break;
    case GF_ANCHOR:
        build_anchor(builder, node);
        break;
    case GF_ASSERT:
        build_assert(builder, node);
        break;
    case GF_DECLARE:
        build_declaration(builder, node);
        break;
    case GF_IMPORT:
        gf_build_import(builder, node);
        break;
    case GF_OUTER:
        break;
    default:
        gf_build_value(builder, node);
    }
}
