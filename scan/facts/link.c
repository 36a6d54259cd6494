/* Resolving names across files. */
#include <stdlib.h>
#include <string.h>

#include "scan/facts/imports.h"

/* Ends cycles of imports, bases and aliases. */
enum { MAX_DEPTH = 10, MAX_BASES = 4, MAX_MAKERS = 3 };

#define SINGLETONS "_instance instance _singleton"

static gf_variable *resolve(gf_project *project, const gf_node *node, unsigned depth);
static gf_variable *follow(gf_project *project, gf_variable *variable, unsigned depth);

static bool defines(const gf_variable *variable, gf_kind kind)
{
    return variable != NULL && gf_node_is(variable->definition, kind);
}

static gf_variable *module_member(gf_project *project, const gf_module *module, const gf_name *name,
                                  unsigned depth)
{
    gf_variable *member = gf_module_find(module, module->syntax.nodes, name);
    if (member != NULL || strstr(module->file.path, "/__init__.py") == NULL)
        return follow(project, member, depth + 1);
    char *dotted = gf_format(".%s", name->text);
    gf_module *inner = gf_imports_find(project, module, gf_bytes_of(dotted));
    free(dotted);
    return inner ? &inner->self : NULL;
}

static gf_variable *find_imported(gf_project *project, const gf_variable *variable, unsigned depth)
{
    const char *dotted = gf_node_text(gf_node_first(variable->definition));
    const char *last = strrchr(dotted, '.');
    gf_module *module = gf_imports_find(project, variable->module, gf_bytes_of(dotted));
    if (module != NULL || last == NULL)
        return module ? &module->self : NULL;
    size_t size = (size_t)(last - dotted) + (last == dotted || last[-1] == '.');
    module = gf_imports_find(project, variable->module, (gf_bytes){dotted, size});
    return module ? module_member(project, module,
                                  gf_lexicon_intern(project->names, gf_bytes_of(last + 1)), depth)
                  : NULL;
}

static bool is_external(const gf_variable *variable)
{
    const gf_node *definition = variable->definition;
    const char *path = variable->module->file.path;
    return variable->module->file.language == GF_SOURCE_C &&
           variable->owner == variable->module->syntax.nodes &&
           (!definition || !(definition->flags & GF_STATIC) || path[strlen(path) - 1] == 'h');
}

/* An import of something that was not scanned stands for itself. */
static gf_variable *follow(gf_project *project, gf_variable *variable, unsigned depth)
{
    if (variable == NULL || variable->target != NULL || depth > MAX_DEPTH)
        return variable && variable->target ? variable->target : variable;
    gf_variable *found = NULL;
    if (defines(variable, GF_IMPORT))
        found = find_imported(project, variable, depth);
    else if (is_external(variable) && !defines(variable, GF_FUNCTION))
        found = variable->name->symbol;
    return variable->target = found ? found : variable;
}

/* The class of what an expression or an annotation stands for. */
static gf_variable *class_of(gf_project *project, const gf_node *node, unsigned depth)
{
    if (node == NULL || depth > MAX_DEPTH)
        return NULL;
    if (gf_node_calls(node, "type"))
        return class_of(project, gf_call_argument(node, 0, NULL), depth + 1);
    if (node->kind == GF_CALL || node->kind == GF_BINARY || gf_node_named(node, "__class__"))
        return class_of(project, gf_node_first(node), depth + 1);
    if (gf_node_is_self(node))
        return gf_function_of(node->variable->definition)->class;
    gf_variable *variable = resolve(project, node, depth + 1);
    if (variable == NULL || defines(variable, GF_CLASS))
        return variable;
    if (defines(variable, GF_PARAMETER) || defines(variable, GF_FUNCTION))
        return class_of(project, gf_node_child(variable->definition, GF_AS_TYPE), depth + 1);
    return class_of(project, variable->value, depth + 1);
}

static gf_variable *class_member(gf_project *project, const gf_variable *class, const gf_name *name,
                                 unsigned depth)
{
    if (!defines(class, GF_CLASS) || depth > MAX_DEPTH)
        return NULL;
    gf_variable *member = gf_module_find(class->module, class->definition, name);
    for (unsigned i = 0; i < MAX_BASES && member == NULL; i++) {
        const gf_node *base = gf_call_argument(class->definition, i, NULL);
        member = class_member(project, resolve(project, base, depth + 2), name, depth + 2);
    }
    return member;
}

/* A global, or the attribute in which a class keeps its only instance. */
static bool is_process_wide(const gf_variable *variable)
{
    return variable &&
           (variable->storage == GF_GLOBAL || (variable->in_class_body && !variable->set_on_self &&
                                               gf_is_one_of(variable->name->text, SINGLETONS)));
}

/* The global that a function returns, whatever it is asked. */
static gf_variable *returned_global(gf_project *project, const gf_variable *callee, unsigned depth)
{
    gf_variable *found = NULL;
    GF_EACH_NODE (each, defines(callee, GF_FUNCTION) ? callee->definition : NULL) {
        if (each->kind != GF_RETURN)
            continue;
        found = resolve(project, gf_node_first(each), depth);
        if (!is_process_wide(found))
            return NULL;
    }
    return found;
}

/* The global behind `get_state()`, or behind a local that was given one. */
static gf_variable *aliased_global(gf_project *project, const gf_node *object, unsigned depth)
{
    const gf_variable *local = object->kind == GF_NAME ? object->variable : NULL;
    const gf_node *value =
        local && local->storage == GF_LOCAL && !local->definition ? local->value : object;
    gf_variable *global = NULL;
    if (gf_node_is(value, GF_CALL) && gf_node_second(value) == NULL)
        global = returned_global(project, resolve(project, value + 1, depth), depth);
    else if (value != object && gf_node_is(value, GF_NAME))
        global = resolve(project, value, depth);
    return is_process_wide(global) ? global : NULL;
}

/* `request.app` and `conn->server` are one object, whichever request leads to it. */
static gf_variable *server_behind(gf_project *project, const gf_node *object)
{
    const gf_variable *own = gf_variable_of(object);
    bool handed = object->kind == GF_FIELD
                      ? own == NULL
                      : defines(own, GF_PARAMETER) ||
                            (own && own->storage == GF_LOCAL && gf_node_is(own->value, GF_FIELD));
    if (!handed || !gf_node_named(object, "app application server srv gateway gw daemon broker"))
        return NULL;
    gf_module *module = gf_function_of(object)->module;
    gf_name *name = gf_lexicon_intern(project->names, gf_bytes_of("server"));
    gf_variable *server = gf_module_declare(module, &module->self, name, GF_MEMBER);
    server->is_server = true;
    return server;
}

static gf_variable *resolve_field(gf_project *project, const gf_node *field, unsigned depth)
{
    const gf_node *object = gf_node_first(field);
    gf_variable *holder = resolve(project, object, depth + 1);
    if (defines(holder, GF_MODULE))
        return module_member(project, holder->module, field->name, depth);
    bool unknown = object != NULL && (holder == NULL || holder->storage == GF_LOCAL);
    gf_variable *global = unknown ? aliased_global(project, object, depth + 1) : NULL;
    if (global != NULL)
        ((gf_node *)object)->flags |= GF_ALIASES_GLOBAL;
    gf_variable *class =
        class_of(project, global && global->value ? global->value : object, depth + 1);
    gf_variable *member = class_member(project, class, field->name, depth);
    if (member != NULL || field->role == GF_AS_CALLEE)
        return member;
    if (defines(class, GF_CLASS))
        holder = class;
    else if (unknown)
        holder = global ? global : server_behind(project, object);
    if (holder == NULL)
        return NULL;
    const void *owner = holder == class ? (const void *)class->definition : holder;
    member = gf_module_declare(holder->module, owner, field->name, GF_MEMBER);
    member->holder = holder;
    return member;
}

static gf_variable *resolve(gf_project *project, const gf_node *node, unsigned depth)
{
    if (node == NULL || node->name == NULL || depth > MAX_DEPTH)
        return NULL;
    if (node->kind == GF_FIELD)
        return node->variable ? node->variable : resolve_field(project, node, depth);
    return follow(project, gf_variable_of(node), depth);
}

static gf_function *find_callee(gf_project *project, const gf_node *callee, const gf_name *init)
{
    const gf_variable *variable = gf_variable_of(callee);
    if (defines(variable, GF_CLASS))
        variable = class_member(project, variable, init, 0);
    if (defines(variable, GF_FUNCTION))
        return variable->definition->function;
    if (variable != NULL || !gf_node_is(callee, GF_FIELD) || callee->name == NULL ||
        defines(gf_variable_of(gf_node_root(callee)), GF_IMPORT))
        return NULL;
    /* The receiver's class is unknown, but a name of several words that one class has will do. */
    gf_function *method = callee->name->methods;
    const char *text = callee->name->text;
    bool forwards = method == gf_function_of(callee);
    return method && !forwards && !method->next_method && text[1] != '_' && strchr(text + 1, '_')
               ? method
               : NULL;
}

static void index_module(gf_module *module)
{
    for (size_t i = 0; i < module->functions.count; i++) {
        gf_function *function = module->functions.items[i];
        if (function->class != NULL) {
            function->next_method = function->node->name->methods;
            function->node->name->methods = function;
        }
    }
    for (size_t i = 0; i < module->table_size; i++) {
        gf_variable *variable = module->table[i];
        if (variable == NULL || !is_external(variable))
            continue;
        const gf_variable *known = variable->name->symbol;
        if (!known || !known->definition ||
            (defines(variable, GF_FUNCTION) && !defines(known, GF_FUNCTION)))
            variable->name->symbol = variable;
    }
}

static void link_variable(gf_project *project, gf_node *node)
{
    gf_variable *variable = node->variable = resolve(project, node, 0);
    if (variable == NULL)
        return;
    node->next_use = variable->uses;
    variable->uses = node;
    if (node->role == GF_AS_TARGET && variable->holder && variable->in_class_body &&
        (gf_node_named(node, SINGLETONS) || gf_node_named(gf_function_of(node)->node, "__new__")))
        variable->holder->has_one_object = true;
    if (variable->storage == GF_GLOBAL && node->role == GF_AS_TARGET &&
        gf_node_is(variable->value, GF_CALL)) {
        gf_variable *class = class_of(project, variable->value, 0);
        if (class != NULL && !gf_node_in_main_guard(node))
            class->has_one_object = true;
    }
}

/* Backwards, so that an object comes before its field and each list ends up in source order. */
static void link_module(gf_project *project, gf_module *module, const gf_name *init)
{
    module->project = project;
    for (size_t i = module->syntax.nodes->size; i-- > 0;) {
        gf_node *node = &module->syntax.nodes[i];
        if (node->kind == GF_NAME || node->kind == GF_FIELD) {
            link_variable(project, node);
        } else if (node->kind == GF_STRING && node->name && node->role == GF_AS_ARGUMENT) {
            node->name->is_looked_up |=
                gf_node_parent(node)->role != GF_AS_TARGET &&
                !gf_node_calls(gf_node_parent(node), "setenv putenv setdefault");
        } else if (node->kind == GF_CALL &&
                   (node->function = find_callee(project, gf_node_first(node), init)) != NULL) {
            node->next_use = node->function->calls;
            node->function->calls = node;
        }
    }
}

/* One script's global does not make a singleton of a class that is made all over. */
static void unmark_common_classes(const gf_module *module)
{
    for (size_t i = 0; i < module->table_size; i++) {
        gf_variable *class = module->table[i];
        unsigned made = 0;
        GF_EACH_USE (use, class && class->has_one_object ? class->uses : NULL)
            made += use->role == GF_AS_CALLEE && gf_function_of(use)->variable != NULL;
        if (made > MAX_MAKERS)
            class->has_one_object = false;
    }
}

void gf_project_link(gf_project *project)
{
    const gf_name *init = gf_lexicon_intern(project->names, gf_bytes_of("__init__"));
    gf_imports_index(project);
    for (size_t i = 0; i < project->modules.count; i++)
        index_module(project->modules.items[i]);
    for (size_t i = project->modules.count; i-- > 0;)
        link_module(project, project->modules.items[i], init);
    for (size_t i = 0; i < project->modules.count; i++)
        unmark_common_classes(project->modules.items[i]);
}
