/* Modules, functions, classes and imports. */
#include <stdlib.h>
#include <string.h>

#include "scan/ir/builder.h"
#include "scan/link/library.h"

/* How many values one node may become, and how many more a small file may have. */
enum { VALUES_PER_NODE = 8, SPARE_VALUES = 50000 };

static gf_function *add_function(gf_builder *builder, gf_function *outer)
{
    gf_module *module = builder->file->module;
    gf_function *function = builder->function = gf_arena_alloc(&module->arena, 1, sizeof *function);
    *function = (gf_function){.module = module, .outer = outer};
    GF_PUSH(&module->functions, function);
    gf_builder_enter(builder, gf_builder_block(builder));
    return function;
}

static void finish(gf_builder *builder, gf_value *result)
{
    if (builder->block != NULL)
        gf_builder_leave(builder, GF_IR_RETURN,
                         result ? result : gf_emit_constant(builder, GF_IS_NONE));
    for (size_t i = 0; i < builder->labels.count; i++)
        if (!builder->labels.items[i].is_placed)
            gf_builder_enter(builder, builder->labels.items[i].block);
    gf_builder_finish(builder);
}

/* The `A` of `A`, `A | None` and `module.A`. */
static gf_name *type_name(const gf_node *definition)
{
    const gf_node *type = gf_node_child(definition, GF_AS_TYPE);
    while (gf_node_is(type, GF_OPERATION) || gf_node_is(type, GF_OTHER))
        type = gf_node_first(type);
    return type ? type->name : NULL;
}

static gf_symbol *type_symbol(gf_builder *builder, const gf_node *definition)
{
    gf_name *name = type_name(definition);
    const gf_local *imported = gf_local_find(builder, name);
    return imported ? imported->symbol : name ? gf_scope_global(builder, name) : NULL;
}

static gf_value *add_parameter(gf_builder *builder, gf_name *name)
{
    gf_value *parameter = gf_emit(builder, GF_IR_PARAMETER, 0, NULL);
    gf_local *local = gf_local_declare(builder, name);
    parameter->name = name;
    local->is_parameter = true;
    if (builder->function->parameter_count++ == 0 && builder->function->has_self)
        parameter->symbol = local->self_of = builder->function->class;
    gf_local_store(builder, local, parameter);
    return parameter;
}

static void build_parameters(gf_builder *builder, const gf_node *node)
{
    GF_ARRAY(gf_value *) parameters = {0};
    gf_name *this = gf_lexicon_intern(builder->file->names, gf_bytes_of("this"));
    if (builder->function->has_self && !builder->file->module->semantics->binds_by_assigning)
        add_parameter(builder, this);
    GF_EACH_CHILD (child, node) {
        if (child->kind != GF_PARAMETER)
            continue;
        builder->line = child->line;
        gf_value *parameter = add_parameter(builder, child->name);
        parameter->bound = type_name(child);
        parameter->symbol = parameter->symbol ? parameter->symbol : type_symbol(builder, child);
        GF_PUSH(&parameters, parameter);
    }
    builder->undefined = gf_build_value(builder, NULL);
    /* What a pattern or a modifier adds comes after, since the parameters are the first values. */
    size_t i = 0;
    GF_EACH_CHILD (child, node) {
        if (child->kind != GF_PARAMETER || i == parameters.count)
            continue;
        gf_value *parameter = parameters.items[i++];
        gf_scope_declare_pattern(builder, gf_node_child(child, GF_AS_TARGET));
        gf_build_assignment(builder, gf_node_child(child, GF_AS_TARGET), parameter);
        if ((child->flags & GF_PROPERTY) && builder->function->has_self && child->name != NULL) {
            gf_value *object = gf_scope_load(builder, this);
            gf_value *store = GF_EMIT(builder, GF_IR_SET, object, parameter);
            store->name = child->name;
            store->symbol = gf_scope_member(builder, builder->function->class, child->name);
            store->symbol->per_instance = true;
        }
    }
    free(parameters.items);
}

static bool takes_self(const gf_builder *builder, const gf_node *node)
{
    bool is_static = builder->class == NULL;
    GF_EACH_CHILD (child, node)
        is_static |= child->role == GF_AS_DECORATOR &&
                     gf_library_hint(builder->file->module->file.language, child->name, false) ==
                         GF_IR_AS_STATIC;
    return !is_static && (!builder->file->module->semantics->binds_by_assigning ||
                          gf_node_child(node, GF_AS_ARGUMENT));
}

static gf_function *build_body(gf_builder *outer, const gf_node *node)
{
    const gf_local *latest = outer->file->latest;
    gf_builder builder = {outer->file, .line = node->line, .statement_line = node->line};
    gf_function *function = add_function(&builder, outer->function);
    function->name = node->name;
    function->class = outer->class;
    function->has_self = takes_self(outer, node);
    function->is_constructor =
        function->has_self &&
        gf_library_hint(function->module->file.language, node->name, false) == GF_IR_AS_CONSTRUCTOR;
    function->type = type_symbol(outer, node);
    build_parameters(&builder, node);
    const gf_node *body = gf_node_child(node, GF_AS_BODY);
    if (gf_node_is(body, GF_BLOCK))
        gf_build_statement(&builder, body);
    finish(&builder, gf_node_is(body, GF_BLOCK) ? NULL : gf_build_value(&builder, body));
    gf_scope_close(outer, latest);
    return function;
}

static gf_value *build_closure(gf_builder *builder, const gf_node *node)
{
    GF_ARRAY(gf_value *) defaults = {0};
    GF_EACH_CHILD (child, node) {
        const gf_node *given =
            child->kind == GF_PARAMETER ? gf_node_child(child, GF_AS_VALUE) : NULL;
        if (given == NULL || given->kind > GF_STRING)
            continue;
        gf_value *value = gf_build_value(builder, given);
        value = GF_EMIT(builder, GF_IR_KEYWORD, value);
        value->name = child->name;
        GF_PUSH(&defaults, value);
    }
    builder->line = node->line;
    gf_value *closure = gf_emit(builder, GF_IR_CLOSURE, defaults.count, defaults.items);
    free(defaults.items);
    closure->function = build_body(builder, node);
    closure->name = node->name;
    return closure;
}

/* A decorator is called with the function, whose name still means the function itself. */
gf_value *gf_build_function(gf_builder *builder, const gf_node *node)
{
    gf_value *closure = build_closure(builder, node);
    GF_EACH_CHILD (child, node) {
        if (child->role != GF_AS_DECORATOR)
            continue;
        gf_value *decorator = gf_build_value(builder, child);
        GF_EMIT(builder, GF_IR_DECORATE, decorator, closure)->name = decorator->name;
    }
    builder->line = node->line;
    const gf_node *parent = gf_node_parent(node);
    if (node->kind != GF_FUNCTION || node->name == NULL || parent->kind == GF_COLLECTION)
        return closure;
    gf_scope_store(builder, node->name, closure);
    if (parent->kind == GF_MODULE && (node->flags & GF_STATIC))
        gf_scope_global(builder, node->name)->is_private = true;
    return closure;
}

gf_value *gf_build_class(gf_builder *builder, const gf_node *node)
{
    gf_name *name =
        node->name ? node->name : gf_lexicon_intern(builder->file->names, gf_bytes_of("default"));
    gf_symbol *class = gf_scope_global(builder, name), *outer = builder->class;
    class->is_defined = true;
    class->bases =
        gf_arena_alloc(&builder->file->module->arena, GF_MAX_BASES, sizeof *class->bases);
    size_t count = 0;
    GF_EACH_CHILD (child, node) {
        const gf_node *base = child->kind == GF_INDEX ? gf_node_first(child) : child;
        if (child->role == GF_AS_ARGUMENT && base && base->name && base->name != name &&
            count < GF_MAX_BASES)
            class->bases[count++] = gf_scope_global(builder, base->name);
    }
    builder->class = class;
    if (gf_node_child(node, GF_AS_BODY) != NULL)
        gf_build_statement(builder, gf_node_child(node, GF_AS_BODY));
    builder->class = outer;
    return gf_scope_load(builder, name);
}

void gf_build_import(gf_builder *builder, const gf_node *node)
{
    gf_module *module = builder->file->module;
    if (node->name == NULL || node->size < 2)
        return;
    bool everything = strcmp(node->name->text, "*") == 0, at_top = builder->function->outer == NULL;
    const void *owner = everything ? (const void *)node[1].name : at_top ? NULL : builder->function;
    gf_symbol *symbol = gf_module_declare(module, owner, node->name, GF_GLOBAL);
    symbol->path = symbol->path ? symbol->path : node[1].name;
    if (everything) {
        GF_PUSH(&module->reexports, symbol);
    } else if (!at_top) {
        gf_local *local = gf_local_declare(builder, node->name);
        local->symbol = symbol;
        local->in_memory = true;
    }
    if (builder->handler != NULL) {
        gf_build_value(builder, NULL);
        gf_builder_may_raise(builder);
    }
}

/* A closure gives its function to the symbol that it is stored in, and may take its name. */
static void name_functions(const gf_function *function)
{
    GF_EACH_VALUE (value, function) {
        bool stores =
            value->op == GF_IR_STORE || value->op == GF_IR_SET || value->op == GF_IR_KEYWORD;
        const gf_value *closure = stores ? value->operands[value->count - 1] : value;
        if (closure->op != GF_IR_CLOSURE)
            continue;
        gf_function *defined = closure->function;
        defined->definition = closure;
        if (defined->name == NULL)
            defined->name = stores ? value->name : closure->bound;
        if (stores && value->symbol != NULL && value->symbol->function == NULL)
            value->symbol->function = defined;
    }
}

void gf_module_build(gf_module *module, gf_lexicon *names)
{
    const gf_node *root = module->syntax.nodes;
    gf_file_builder file = {module, names,
                            .budget = (long)root->size * VALUES_PER_NODE + SPARE_VALUES};
    gf_builder builder = {.file = &file, .line = 1, .statement_line = 1};
    module->self = (gf_symbol){.name = gf_lexicon_intern(names, gf_bytes_of("")),
                               .module = module,
                               .is_module = true,
                               .is_defined = true};
    add_function(&builder, NULL);
    builder.undefined = gf_build_value(&builder, NULL);
    gf_build_statement(&builder, root);
    finish(&builder, NULL);
    for (size_t i = 0; i < module->functions.count; i++)
        name_functions(module->functions.items[i]);
    gf_arena_clear(&file.scratch);
    free(module->syntax.nodes);
    module->syntax.nodes = NULL;
}
