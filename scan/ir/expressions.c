/* Expressions, conditions and the targets of assignments. */
#include <stdlib.h>
#include <string.h>

#include "scan/ir/builder.h"

static gf_value *named(gf_value *value, gf_name *name)
{
    value->name = name;
    return value;
}

static const gf_node *second_of(const gf_node *node)
{
    return gf_node_next(gf_node_first(node));
}

static gf_value *build_parts(gf_builder *builder, const gf_node *node, gf_opcode op,
                             gf_value *first)
{
    GF_ARRAY(gf_value *) parts = {0};
    if (first != NULL)
        GF_PUSH(&parts, first);
    GF_EACH_CHILD (child, node) {
        gf_value *part = gf_build_value(builder, child);
        GF_PUSH(&parts, part);
    }
    builder->line = node->line;
    gf_value *value = gf_emit(builder, op, parts.count, parts.items);
    free(parts.items);
    return value;
}

static gf_value *build_string(gf_builder *builder, const gf_node *node)
{
    gf_value *start = NULL;
    if (node->name != NULL || node->size == 1) {
        bool empty = node->name == NULL || strcmp(node->name->text, "\\0") == 0;
        start = named(gf_emit_constant(builder, empty ? GF_IS_EMPTY : GF_IS_OTHER), node->name);
        start->flags = GF_IS_TEXT;
    }
    return node->size == 1 ? start : build_parts(builder, node, GF_IR_TEXT, start);
}

static gf_value *build_literal(gf_builder *builder, const gf_node *node)
{
    const char *text = gf_name_text(node->name);
    unsigned kinds = GF_IS_OTHER;
    if (node->kind == GF_NONE)
        kinds = GF_IS_NONE;
    else if (node->kind == GF_FALSE || gf_is_one_of(text, "0 0.0 0u 0U 0L"))
        kinds = GF_IS_FALSE;
    else if (node->kind == GF_TRUE || strcmp(text, "1") == 0)
        kinds = GF_IS_TRUE;
    else if (*text == '-')
        kinds = GF_IS_NEGATIVE;
    return named(gf_emit_constant(builder, kinds), node->name);
}

static gf_name *constant_key(const gf_node *key)
{
    return gf_node_is(key, GF_STRING) && key->size == 1 ? key->name : NULL;
}

/* Reads a field or an element, or with `stored` writes it. */
static gf_value *build_access(gf_builder *builder, const gf_node *node, gf_opcode op,
                              gf_value *stored)
{
    gf_value *operands[3] = {gf_build_value(builder, gf_node_first(node))};
    size_t count = 1;
    if (node->kind == GF_INDEX)
        operands[count++] = gf_build_value(builder, second_of(node));
    if (stored != NULL)
        operands[count++] = stored;
    builder->line = node->line;
    gf_value *value = gf_emit(builder, op, count, operands);
    value->flags = node->flags & GF_ARROW ? GF_BY_ARROW : 0;
    if (node->kind == GF_INDEX)
        gf_builder_may_raise(builder);
    return named(value, node->kind == GF_FIELD ? node->name : constant_key(second_of(node)));
}

void gf_build_change(gf_builder *builder, const gf_node *object, gf_value *change)
{
    while (gf_node_is(object, GF_FIELD) || gf_node_is(object, GF_INDEX))
        object = gf_node_first(object);
    gf_local *local = gf_node_is(object, GF_NAME) ? gf_local_find(builder, object->name) : NULL;
    if (local == NULL || local->is_parameter || local->in_memory || local->owner != builder)
        return;
    gf_value *before = gf_local_load(builder, local);
    gf_local_store(builder, local, GF_EMIT(builder, GF_IR_CHANGED, before, change));
}

static void assign_pattern(gf_builder *builder, const gf_node *pattern, gf_value *value)
{
    GF_EACH_CHILD (part, pattern) {
        if (part->kind == GF_SPREAD) {
            gf_build_assignment(builder, gf_node_first(part),
                                GF_EMIT(builder, GF_IR_COMPUTE, value));
        } else if (part->kind == GF_PAIR) {
            gf_value *field =
                named(GF_EMIT(builder, GF_IR_GET, value), constant_key(gf_node_first(part)));
            gf_build_assignment(builder, second_of(part), field);
        } else {
            /* The place tells the parts apart. */
            gf_value *place =
                gf_emit_constant(builder, part == pattern + 1 ? GF_IS_FALSE : GF_IS_ANYTHING);
            gf_build_assignment(builder, part, GF_EMIT(builder, GF_IR_GET, value, place));
        }
    }
}

static void assign_field(gf_builder *builder, const gf_node *target, gf_value *value)
{
    const gf_node *object = gf_node_first(target);
    gf_value *store = build_access(builder, target, GF_IR_SET, value);
    const gf_local *local =
        gf_node_is(object, GF_NAME) ? gf_local_find(builder, object->name) : NULL;
    if (local != NULL && local->self_of != NULL && target->kind == GF_FIELD && target->name) {
        store->symbol = gf_scope_member(builder, local->self_of, target->name);
        store->symbol->per_instance |= strcmp(object->name->text, "cls") != 0;
    }
    gf_build_change(builder, object, store);
}

void gf_build_assignment(gf_builder *builder, const gf_node *target, gf_value *value)
{
    if (target == NULL)
        return;
    builder->line = target->line;
    if (target->kind == GF_NAME && target->name != NULL)
        gf_scope_store(builder, target->name, value);
    else if (target->kind == GF_FIELD || target->kind == GF_INDEX)
        assign_field(builder, target, value);
    else if (target->kind == GF_COLLECTION)
        assign_pattern(builder, target, value);
    else if (target->kind == GF_ASSIGN) /* a pattern with a default */
        gf_build_assignment(builder, gf_node_first(target), value);
}

static gf_value *apply(gf_builder *builder, gf_operator op, gf_value *left, gf_value *right)
{
    static const struct {
        uint8_t op;
        bool swapped, negated;
    } forms[] = {
        [GF_OP_NONE] = {GF_IR_COMPUTE, false, false},
        [GF_OP_EQUAL] = {GF_IR_EQUAL, false, false},
        [GF_OP_UNEQUAL] = {GF_IR_EQUAL, false, true},
        [GF_OP_LESS] = {GF_IR_LESS, false, false},
        [GF_OP_AT_MOST] = {GF_IR_LESS, true, true},
        [GF_OP_MORE] = {GF_IR_LESS, true, false},
        [GF_OP_AT_LEAST] = {GF_IR_LESS, false, true},
        [GF_OP_IN] = {GF_IR_CONTAINS, true, false},
        [GF_OP_NOT_IN] = {GF_IR_CONTAINS, true, true},
        [GF_OP_PLUS] = {GF_IR_PLUS, false, false},
        [GF_OP_MINUS] = {GF_IR_MINUS, false, false},
        [GF_OP_INTERSECT] = {GF_IR_INTERSECT, false, false},
    };
    op = op < GF_COUNT(forms) ? op : GF_OP_NONE;
    gf_value *value = GF_EMIT(builder, forms[op].op, forms[op].swapped ? right : left,
                              forms[op].swapped ? left : right);
    return forms[op].negated ? GF_EMIT(builder, GF_IR_NOT, value) : value;
}

static bool short_circuits(gf_operator op)
{
    return op == GF_OP_AND || op == GF_OP_OR || op == GF_OP_IF_NONE;
}

static gf_value *build_short_circuit(gf_builder *builder, gf_operator op, const gf_node *left,
                                     const gf_node *right)
{
    gf_local *result = gf_local_declare(builder, NULL);
    gf_block *rest = gf_builder_block(builder), *done = gf_builder_block(builder);
    gf_value *test = gf_build_value(builder, left);
    gf_local_store(builder, result, test);
    if (op == GF_OP_IF_NONE)
        test = apply(builder, GF_OP_EQUAL, test, gf_emit_constant(builder, GF_IS_NONE));
    gf_builder_branch(builder, test, op == GF_OP_OR ? done : rest, op == GF_OP_OR ? rest : done);
    gf_builder_enter(builder, rest);
    gf_local_store(builder, result, gf_build_value(builder, right));
    gf_builder_enter(builder, done);
    return gf_local_load(builder, result);
}

static gf_value *build_binary(gf_builder *builder, const gf_node *node, const gf_node *left,
                              const gf_node *right)
{
    if (short_circuits(node->op))
        return build_short_circuit(builder, node->op, left, right);
    gf_value *first = gf_build_value(builder, left), *second = gf_build_value(builder, right);
    builder->line = node->line;
    return apply(builder, node->op, first, second);
}

static gf_value *build_operation(gf_builder *builder, const gf_node *node)
{
    const gf_node *operand = gf_node_first(node);
    if (second_of(node) != NULL)
        return build_binary(builder, node, operand, second_of(node));
    gf_value *value = gf_build_value(builder, operand);
    if (node->op == GF_OP_MINUS && operand != NULL && value->op != GF_IR_CALL) {
        gf_value *negative = gf_emit_constant(builder, GF_IS_NEGATIVE);
        return named(negative, operand->name);
    }
    if (node->op == GF_OP_STEP)
        gf_build_assignment(builder, operand, GF_EMIT(builder, GF_IR_COMPUTE, value));
    /* An address stands for what it points to. */
    if (node->op == GF_OP_INTERSECT || node->op == GF_OP_STEP)
        return value;
    return GF_EMIT(builder, node->op == GF_OP_NOT ? GF_IR_NOT : GF_IR_COMPUTE, value);
}

static gf_value *build_choice(gf_builder *builder, const gf_node *node)
{
    gf_local *result = gf_local_declare(builder, NULL);
    gf_block *yes = gf_builder_block(builder), *no = gf_builder_block(builder),
             *done = gf_builder_block(builder);
    gf_build_condition(builder, gf_node_child(node, GF_AS_TEST), yes, no);
    gf_builder_enter(builder, yes);
    gf_local_store(builder, result, gf_build_value(builder, gf_node_child(node, GF_AS_BODY)));
    gf_builder_jump(builder, done);
    gf_builder_enter(builder, no);
    gf_local_store(builder, result, gf_build_value(builder, gf_node_child(node, GF_AS_ELSE)));
    gf_builder_enter(builder, done);
    return gf_local_load(builder, result);
}

void gf_build_condition(gf_builder *builder, const gf_node *node, gf_block *yes, gf_block *no)
{
    gf_operator op = gf_node_is(node, GF_OPERATION) ? node->op : GF_OP_NONE;
    if (op == GF_OP_NOT) {
        gf_build_condition(builder, gf_node_first(node), no, yes);
    } else if (op == GF_OP_AND || op == GF_OP_OR) {
        gf_block *rest = gf_builder_block(builder);
        gf_build_condition(builder, gf_node_first(node), op == GF_OP_AND ? rest : yes,
                           op == GF_OP_AND ? no : rest);
        gf_builder_enter(builder, rest);
        gf_build_condition(builder, second_of(node), yes, no);
    } else {
        gf_builder_branch(builder, gf_build_value(builder, node), yes, no);
    }
}

/* `a, b = c, d` */
static gf_value *assign_in_pairs(gf_builder *builder, const gf_node *targets,
                                 const gf_node *sources)
{
    gf_value *all = build_parts(builder, sources, GF_IR_COLLECTION, NULL);
    size_t i = 0;
    GF_EACH_CHILD (target, targets)
        gf_build_assignment(builder, target, i < all->count ? all->operands[i++] : all);
    return all;
}

static gf_value *build_assign(gf_builder *builder, const gf_node *node)
{
    const gf_node *target = gf_node_child(node, GF_AS_TARGET),
                  *source = gf_node_child(node, GF_AS_VALUE);
    if (builder->class != NULL && gf_node_is(target, GF_NAME) && target->name != NULL) {
        gf_symbol *member = gf_scope_member(builder, builder->class, target->name);
        const gf_node *type = gf_node_child(node, GF_AS_TYPE);
        /* A field that has a type is what each object starts with. */
        member->per_instance |=
            (node->flags & GF_METHOD) ||
            (type != NULL && !gf_node_is(source, GF_COLLECTION) && !gf_node_is(source, GF_NONE));
        if (type != NULL && type->kind == GF_NAME && type->name != NULL)
            member->type = gf_scope_global(builder, type->name);
    }
    if (source == NULL)
        return gf_emit(builder, GF_IR_UNKNOWN, 0, NULL);
    if (gf_node_is(target, GF_COLLECTION) && source->kind == GF_COLLECTION &&
        !gf_node_is(gf_node_first(target), GF_PAIR))
        return assign_in_pairs(builder, target, source);
    gf_value *value =
        node->op ? build_binary(builder, node, target, source) : gf_build_value(builder, source);
    gf_build_assignment(builder, target, value);
    return value;
}

static gf_value *build_pair(gf_builder *builder, const gf_node *node)
{
    gf_name *name = node->kind == GF_KEYWORD ? node->name : constant_key(gf_node_first(node));
    if (name == NULL)
        return build_parts(builder, node, GF_IR_COMPUTE, NULL);
    gf_value *value = gf_build_value(builder, gf_node_child(node, GF_AS_VALUE));
    builder->line = node->line;
    return named(GF_EMIT(builder, GF_IR_KEYWORD, value), name);
}

static gf_value *build_delete(gf_builder *builder, const gf_node *node)
{
    const gf_node *target = gf_node_first(node);
    if (!gf_node_is(target, GF_FIELD) && !gf_node_is(target, GF_INDEX))
        return gf_emit(builder, GF_IR_UNKNOWN, 0, NULL);
    gf_value *removal = build_access(builder, target, GF_IR_REMOVE, NULL);
    gf_build_change(builder, target, removal);
    return removal;
}

static gf_value *build_collection(gf_builder *builder, const gf_node *node)
{
    bool copies = gf_node_is(gf_node_first(node), GF_SPREAD) && second_of(node) == NULL;
    return build_parts(builder, node, copies ? GF_IR_COPY : GF_IR_COLLECTION, NULL);
}

static gf_value *build_yield(gf_builder *builder, const gf_node *node)
{
    gf_value *value = build_parts(builder, node, GF_IR_YIELD, NULL);
    gf_builder_may_raise(builder);
    return value;
}

static gf_value *build_await(gf_builder *builder, const gf_node *node)
{
    gf_value *value = gf_build_value(builder, gf_node_first(node));
    value->flags |= GF_IS_AWAITED;
    return value;
}

gf_value *gf_build_value(gf_builder *builder, const gf_node *node)
{
    if (node == NULL)
        return gf_emit(builder, GF_IR_UNKNOWN, 0, NULL);
    builder->line = node->line;
    switch (node->kind) {
    case GF_NAME:
        return node->name ? gf_scope_load(builder, node->name) : gf_build_value(builder, NULL);
    case GF_FIELD:
    case GF_INDEX:
        return build_access(builder, node, GF_IR_GET, NULL);
    case GF_CALL:
        return gf_build_call(builder, node);
    case GF_KEYWORD:
    case GF_PAIR:
        return build_pair(builder, node);
    case GF_STRING:
        return build_string(builder, node);
    case GF_NUMBER:
    case GF_TRUE:
    case GF_FALSE:
    case GF_NONE:
        return build_literal(builder, node);
    case GF_OPERATION:
        return build_operation(builder, node);
    case GF_CHOICE:
        return build_choice(builder, node);
    case GF_ASSIGN:
        return build_assign(builder, node);
    case GF_COLLECTION:
        return build_collection(builder, node);
    case GF_SPREAD:
        return build_parts(builder, node, GF_IR_COPY, NULL);
    case GF_COMPREHENSION:
        return gf_build_comprehension(builder, node, GF_IR_LOOP_MAP);
    case GF_FUNCTION:
    case GF_LAMBDA:
        return gf_build_function(builder, node);
    case GF_CLASS:
        return gf_build_class(builder, node);
    case GF_DELETE:
        return build_delete(builder, node);
    case GF_AWAIT:
        return build_await(builder, node);
    case GF_YIELD:
        return build_yield(builder, node);
    default:
        return build_parts(builder, node, GF_IR_COMPUTE, NULL);
    }
}
