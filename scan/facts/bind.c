/* Scoping within one file. */
#include "scan/facts/project.h"

static bool is_scope(const gf_node *node)
{
    return node->kind == GF_MODULE || node->kind == GF_FUNCTION || node->kind == GF_CLASS ||
           node->kind == GF_LAMBDA || node->kind == GF_COMPREHENSION;
}

static const gf_node *scope_of(const gf_node *node)
{
    do
        node = gf_node_parent(node);
    while (node != NULL && !is_scope(node));
    return node;
}

static gf_variable *declare_in(gf_module *module, const gf_node *scope, gf_name *name)
{
    gf_storage storage = scope->kind == GF_MODULE  ? GF_GLOBAL
                         : scope->kind == GF_CLASS ? GF_MEMBER
                                                   : GF_LOCAL;
    gf_variable *variable = gf_module_declare(module, scope, name, storage);
    if (scope->kind == GF_CLASS)
        variable->holder = scope->variable;
    return variable->target ? variable->target : variable;
}

/* A method does not see its class's names. */
static gf_variable *look_up(const gf_module *module, const gf_node *node, const gf_name *name)
{
    const gf_node *innermost = scope_of(node);
    for (const gf_node *scope = innermost; scope != NULL; scope = scope_of(scope)) {
        gf_variable *variable = scope->kind == GF_CLASS && scope != innermost
                                    ? NULL
                                    : gf_module_find(module, scope, name);
        if (variable != NULL)
            return variable->target ? variable->target : variable;
    }
    return NULL;
}

static gf_variable *define(gf_module *module, const gf_node *node)
{
    gf_variable *variable = declare_in(module, scope_of(node), node->name);
    /* The last `def` wins, as after a row of overloads; an import wins over its fallback. */
    if (!gf_node_is(variable->definition, GF_IMPORT))
        variable->definition = node;
    return variable;
}

static void add_function(gf_module *module, gf_node *node)
{
    gf_function *function = node->function = gf_arena_alloc(&module->arena, 1, sizeof *function);
    *function = (gf_function){.node = node, .module = module};
    GF_PUSH(&module->functions, function);
    if (node->name == NULL)
        return;
    function->variable = define(module, node);
    function->class = function->variable->holder;
}

static void note_value(gf_variable *variable, const gf_node *target)
{
    const gf_node *assignment = gf_node_parent(target);
    if (!gf_node_is(assignment, GF_ASSIGN))
        return;
    const gf_node *value = gf_node_child(assignment, GF_AS_VALUE);
    if (variable->value == NULL || (value != NULL && variable->value->kind == GF_NONE))
        variable->value = value;
}

static void declare_outer(gf_module *module, const gf_node *node)
{
    const gf_node *scope = scope_of(node);
    if (scope->kind == GF_MODULE)
        return;
    bool global = gf_node_named(gf_node_parent(node), "global");
    gf_variable *outer = global ? NULL : look_up(module, scope, node->name);
    if (outer == NULL)
        outer = declare_in(module, global ? module->syntax.nodes : scope_of(scope), node->name);
    gf_module_declare(module, scope, node->name, GF_LOCAL)->target = outer;
}

static void declare_python_name(gf_module *module, const gf_node *node)
{
    if (gf_node_is(gf_node_parent(node), GF_OUTER)) {
        declare_outer(module, node);
    } else if (gf_node_binder(node) != NULL) {
        gf_variable *variable = declare_in(module, scope_of(node), node->name);
        note_value(variable, node);
        variable->in_class_body |= variable->storage == GF_MEMBER && variable->value != NULL;
    }
}

static void declare_c_name(gf_module *module, const gf_node *node)
{
    const gf_node *declaration = gf_node_parent(gf_node_binder(node) ? gf_node_parent(node) : node);
    if (node->role != GF_AS_TARGET || !gf_node_is(declaration, GF_DECLARE))
        return;
    const gf_node *scope = declaration->flags & GF_EXTERN ? module->syntax.nodes : scope_of(node);
    gf_variable *variable = declare_in(module, scope, node->name);
    if (variable->definition == NULL || (variable->definition->flags & GF_EXTERN))
        variable->definition = declaration;
    if (declaration->flags & GF_STATIC)
        variable->storage = GF_GLOBAL;
    variable->per_thread |= (declaration->flags & GF_PER_THREAD) != 0;
    note_value(variable, node);
}

static void declare(gf_module *module, gf_node *node)
{
    if (node->kind == GF_FUNCTION || node->kind == GF_MODULE)
        add_function(module, node);
    else if (node->name == NULL)
        return;
    else if (node->kind == GF_CLASS || node->kind == GF_PARAMETER || node->kind == GF_IMPORT)
        node->variable = define(module, node);
    else if (node->kind == GF_NAME && module->file.language == GF_SOURCE_C)
        declare_c_name(module, node);
    else if (node->kind == GF_NAME)
        declare_python_name(module, node);
}

/* `self.x = ...` makes `x` a member of the class. */
static void declare_field(gf_module *module, const gf_node *field)
{
    const gf_node *object = gf_node_first(field);
    if (field->name == NULL || !gf_node_is_self(object) || gf_node_binder(field) == NULL)
        return;
    const gf_variable *class = gf_function_of(object->variable->definition)->class;
    if (class == NULL || !gf_node_is(class->definition, GF_CLASS))
        return;
    gf_variable *member = declare_in(module, class->definition, field->name);
    member->set_on_self |= gf_node_named(object, "self");
    note_value(member, field);
}

void gf_module_bind(gf_module *module)
{
    gf_node *nodes = module->syntax.nodes;
    module->self = (gf_variable){.module = module, .definition = nodes, .storage = GF_GLOBAL};
    for (size_t i = 0; i < nodes->size; i++)
        declare(module, &nodes[i]);
    for (size_t i = 0; i < nodes->size; i++) {
        if (nodes[i].kind != GF_NAME)
            continue;
        nodes[i].variable = look_up(module, &nodes[i], nodes[i].name);
        /* In C it comes from a header. */
        if (nodes[i].variable == NULL && module->file.language == GF_SOURCE_C)
            nodes[i].variable = declare_in(module, nodes, nodes[i].name);
        if (gf_node_is(gf_node_parent(&nodes[i]), GF_FIELD))
            declare_field(module, gf_node_parent(&nodes[i]));
    }
}
