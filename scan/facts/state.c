#include "scan/facts/state.h"

#include <stdlib.h>

#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"

enum { MAX_SCOPE_DEPTH = 8, SHORT_SETTER = 50 };

static const gf_node *constructor_of(const gf_variable *variable)
{
    const gf_node *value = variable ? variable->value : NULL;
    const gf_node *callee = gf_node_is(value, GF_CALL) ? gf_node_first(value) : NULL;
    return gf_node_is(callee, GF_INDEX) ? gf_node_first(callee) : callee;
}

bool gf_is_context_variable(const gf_variable *variable)
{
    const gf_node *constructor = constructor_of(variable);
    return constructor && (gf_node_named(constructor, "ContextVar") ||
                           gf_node_means(constructor, "contextvars.ContextVar"));
}

bool gf_is_per_thread(const gf_variable *variable)
{
    for (; variable != NULL; variable = variable->holder) {
        const gf_node *maker = gf_node_is(variable->definition, GF_CLASS)
                                   ? gf_call_argument(variable->definition, 0, NULL)
                                   : constructor_of(variable);
        if (variable->per_thread || gf_is_context_variable(variable) ||
            gf_node_named(maker, "local Local LocalStack LocalProxy"))
            return true;
    }
    return false;
}

static bool is_request_proxy(const gf_node *node)
{
    static const char *const proxies[] = {"flask.g", "flask.request", "flask.session", "quart.g",
                                          "quart.request"};
    for (size_t i = 0; i < GF_COUNT(proxies) && gf_node_named(node, "g request session"); i++)
        if (gf_node_means(node, proxies[i]))
            return true;
    return false;
}

static gf_sharing sharing_on_self(const gf_node *self)
{
    const gf_variable *class = gf_function_of(self->variable->definition)->class;
    const gf_variable *member = gf_variable_of(gf_node_parent(self));
    if (class == NULL)
        return GF_PRIVATE;
    /* A list or dictionary made in the class's body is the same one for every instance. */
    if (gf_node_named(self, "cls") || gf_node_named(gf_node_parent(self), "__class__") ||
        (member && member->in_class_body && !member->set_on_self &&
         (member->value->kind == GF_COLLECTION || gf_node_is_empty(member->value))))
        return GF_SHARED;
    gf_tags tags = class->name->tags;
    return class->has_one_object || ((tags & GF_SERVER) && !(tags & (GF_SESSION | GF_REQUEST)))
               ? GF_ON_SERVER
               : GF_ON_OBJECT;
}

static bool is_handed_out(const gf_function *function)
{
    GF_EACH_USE (use, function->variable->uses)
        if (use->role != GF_AS_CALLEE && gf_node_above(use, GF_RETURN) &&
            !gf_node_above(use, GF_CALL))
            return true;
    return gf_node_child(function->node, GF_AS_DECORATOR) != NULL;
}

/* A factory's local lasts as long as the handler that the factory makes. */
static bool is_handlers_closure(const gf_node *use)
{
    const gf_function *inner = gf_function_of(use), *outer = gf_function_of(use->variable->owner);
    return inner != outer && inner->variable && outer->class == NULL &&
           gf_parameter_with(inner, GF_REQUEST | GF_SESSION) &&
           !gf_parameter_with(outer, GF_REQUEST | GF_CALLER) && is_handed_out(inner);
}

gf_sharing gf_sharing_at(const gf_node *use)
{
    const gf_node *root = gf_node_root(use);
    const gf_variable *variable = gf_variable_of(root);
    if (gf_is_per_thread(gf_variable_of(use)) || gf_is_per_thread(variable) ||
        is_request_proxy(root))
        return GF_PRIVATE;
    if (gf_node_named(root, "type"))
        return GF_SHARED;
    for (const gf_node *step = use; step->kind == GF_FIELD && step->size > 1; step++) {
        const gf_variable *holder = step->variable ? step->variable->holder : NULL;
        if (holder && holder->is_server)
            return GF_ON_SERVER;
        if (step[1].flags & GF_ALIASES_GLOBAL)
            return GF_SHARED;
    }
    if (gf_node_is_self(root))
        return root == use ? GF_PRIVATE : sharing_on_self(root);
    /* Whatever lies behind a key or a call may well be one session's. */
    for (const gf_node *step = use; step != root; step++)
        if (step->kind != GF_FIELD)
            return GF_PRIVATE;
    if (variable && variable->storage == GF_LOCAL && root == use && !variable->definition)
        return is_handlers_closure(use) ? GF_ON_SERVER : GF_PRIVATE;
    return variable && variable->storage == GF_GLOBAL ? GF_SHARED : GF_PRIVATE;
}

bool gf_is_environment(const gf_node *node)
{
    const gf_variable *variable = gf_variable_of(node);
    bool alias = variable && variable->storage == GF_LOCAL && gf_node_is(variable->value, GF_FIELD);
    return gf_node_means(alias ? gf_last_value(node) : node, "os.environ");
}

gf_write gf_process_write_at(const gf_node *node)
{
    if (node->kind == GF_NAME || node->kind == GF_FIELD)
        return (node->role == GF_AS_OBJECT ||
                (node->role == GF_AS_TARGET && gf_node_parent(node)->op != GF_OP_NONE)) &&
                       gf_is_environment(node)
                   ? gf_write_at(node)
                   : (gf_write){0};
    if (gf_node_calls(node, "dict") && gf_node_named(gf_call_receiver(node), "patch") &&
        gf_node_means(gf_node_second(node), "os.environ"))
        return (gf_write){.at = node, .value = gf_node_next(gf_node_second(node))};
    if (!gf_node_calls(node, "setenv putenv chdir fchdir load_dotenv"))
        return (gf_write){0};
    const gf_node *receiver = gf_call_receiver(node), *first = gf_node_second(node);
    const gf_node *second = gf_node_named(node, "setenv putenv") ? gf_node_next(first) : NULL;
    if (first == NULL || (receiver && !gf_node_means(receiver, "os") &&
                          !gf_node_named(receiver, "contextlib dotenv")))
        return (gf_write){0};
    return (gf_write){.at = node, .key = second ? first : NULL, .value = second ? second : first};
}

const gf_variable *gf_context_read_at(const gf_node *node)
{
    const gf_variable *variable = gf_variable_of(gf_call_receiver(node));
    if (!gf_is_context_variable(variable) || !gf_node_named(node, "get"))
        return NULL;
    gf_tags tags = variable->name->tags;
    return (tags & GF_NOISE) && !(tags & GF_CALLER) ? NULL : variable;
}

/* With `tags`, by a function that has one of them in its name. */
static bool is_switched_at_run_time(const gf_variable *variable, gf_tags tags)
{
    GF_EACH_USE (use, variable->uses)
        if (use->role == GF_AS_TARGET &&
            (tags == 0 || (gf_node_tags(gf_function_of(use)->node) & tags)) &&
            !gf_runs_at_startup(gf_function_of(use)))
            return true;
    return false;
}

static const gf_node *environment_key_at(const gf_node *node)
{
    if (gf_node_calls(node, "getenv"))
        return gf_node_second(node);
    return gf_node_named(node, "environ") && node->kind != GF_CALL && gf_reads_at(node)
               ? gf_key_at(node)
               : NULL;
}

static bool is_selecting_field(const gf_variable *object, const gf_node *name)
{
    const gf_variable *field = name ? gf_module_find(object->module, object, name->name) : NULL;
    return field && field->is_selector;
}

static bool reads_scope(const gf_node *node)
{
    if (node->kind != GF_CALL && node->kind != GF_NAME && node->kind != GF_FIELD)
        return false;
    const gf_variable *variable = gf_variable_of(node);
    if (variable && variable->storage == GF_LOCAL && !gf_node_is(variable->definition, GF_IMPORT))
        return false;
    const gf_node *key = environment_key_at(node);
    gf_tags tags = gf_node_tags(node);
    bool current = (tags & GF_CURRENT) && (tags & (GF_SCOPE | GF_SESSION));
    if (gf_node_is(key, GF_STRING))
        return key->name && key->name->selects_scope;
    if (node->kind == GF_CALL) {
        const gf_node *object = gf_node_second(node);
        if (object && gf_node_named(node, "getattr") && gf_is_per_thread(gf_variable_of(object)))
            return (gf_node_tags(gf_node_next(object)) & GF_CALLER) ||
                   is_selecting_field(object->variable, gf_node_next(object));
        const gf_variable *context = gf_context_read_at(node);
        return context != NULL || (current && node->function == NULL && node->size <= 3 &&
                                   !gf_node_is_self(gf_node_root(node)));
    }
    if (variable == NULL || variable->storage == GF_LOCAL || node->role == GF_AS_CALLEE)
        return false;
    if (gf_node_is(variable->definition, GF_IMPORT))
        return current || is_request_proxy(node);
    if (variable->is_selector)
        return gf_reads_at(node);
    if (!(tags & (GF_SCOPE | GF_SESSION | GF_CURRENT)) || !gf_reads_at(node))
        return false;
    if (gf_is_per_thread(variable))
        return (tags & (GF_SCOPE | GF_SESSION)) && !gf_is_context_variable(variable);
    return (tags & (GF_CURRENT | GF_SCOPE)) && !(tags & (GF_PLURAL | GF_CACHE | GF_NOISE)) &&
           gf_sharing_at(node) == GF_SHARED &&
           is_switched_at_run_time(variable, current || (tags & GF_SCOPE) ? 0 : GF_SCOPE);
}

static const gf_function *property_at(const gf_node *node)
{
    const gf_function *method = node->kind == GF_FIELD ? gf_function_named(node) : NULL;
    return method && gf_node_named(gf_node_child(method->node, GF_AS_DECORATOR), "property")
               ? method
               : NULL;
}

gf_scope_use gf_scope_use_at(const gf_node *node)
{
    if (reads_scope(node))
        return (gf_scope_use){node, node, 0};
    const gf_function *callee = node->kind == GF_CALL ? node->function : property_at(node);
    return callee && callee->scope ? (gf_scope_use){node, callee->scope, callee->scope_depth + 1u}
                                   : (gf_scope_use){0};
}

gf_scope_use gf_scope_use_among(const gf_origins *origins)
{
    gf_scope_use best = {0};
    for (size_t i = 0; i < origins->count; i++) {
        gf_scope_use use = gf_scope_use_at(origins->items[i]);
        if (use.at != NULL && (best.at == NULL || use.depth < best.depth))
            best = use;
    }
    return best;
}

gf_scope_use gf_scope_use_in(const gf_node *value)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    gf_scope_use use = gf_scope_use_among(&origins);
    gf_origins_clear(&origins);
    return use;
}

/* A constructor's result is what it stores on the object. */
static void add_results(gf_origins *origins, const gf_function *function)
{
    bool constructor = gf_node_named(function->node, "__init__");
    GF_EACH_NODE (each, function->node) {
        if ((each->kind == GF_RETURN || each->kind == GF_YIELD) && gf_function_of(each) == function)
            gf_origins_add(origins, gf_node_first(each));
        else if (constructor && each->kind == GF_FIELD && each->role == GF_AS_TARGET)
            gf_origins_add(origins, gf_write_at(each).value);
    }
}

typedef GF_ARRAY(gf_function *) functions;

/* Marks the function around `node` if its result depends on the scope within `depth` calls. */
static void spread(const gf_node *node, unsigned depth, functions *found, functions *tried)
{
    gf_function *function = gf_function_of(node);
    if (function->scope != NULL || function->variable == NULL || function->visited)
        return;
    function->visited = true;
    GF_PUSH(tried, function);
    gf_origins results = {0};
    add_results(&results, function);
    gf_scope_use use = gf_scope_use_among(&results);
    gf_origins_clear(&results);
    if (use.at != NULL && use.depth <= depth) {
        function->scope = use.source;
        function->scope_depth = use.depth;
        GF_PUSH(found, function);
    }
}

/* Whether `use` is written with the argument of a function that switches the profile, or, in a
 * thread-local, with any argument. */
static bool selects_scope(const gf_node *use)
{
    gf_write write = gf_write_at(use);
    if (write.at == NULL || write.to_field || (write.key && !gf_node_is(write.key, GF_STRING)) ||
        (gf_node_tags(use) & (GF_NOISE | GF_COUNTED | GF_CACHE | GF_ERROR)))
        return false;
    const gf_function *function = gf_function_of(use);
    const gf_node *given =
        gf_parameter_of(gf_node_root(gf_node_is(write.value, GF_CALL) && gf_node_second(write.value)
                                         ? gf_node_second(write.value)
                                         : write.value));
    if (given == NULL)
        return false;
    gf_tags verb = gf_node_tags(function->node);
    if (gf_is_per_thread(use->variable))
        return write.whole && !(gf_node_tags(use) & GF_HANDLER);
    gf_tags tags = verb | gf_node_tags(write.key) | gf_node_tags(given) |
                   (function->class ? function->class->name->tags : 0);
    bool lasts = gf_sharing_at(use) == GF_SHARED ||
                 (function->class && function->class->has_one_object && write.whole);
    return lasts && (verb & GF_ENTER) && function->node->size < SHORT_SETTER &&
           ((tags & GF_SCOPE) ||
            ((verb & GF_LOCATION) && (gf_node_tags(use) & (GF_OVERRIDE | GF_CURRENT))) ||
            gf_carried_in(write.value, GF_CARRIER)) &&
           !gf_runs_at_startup(gf_function_of(use));
}

/* An environment variable selects the scope if running code points it at a profile. */
static void mark_selectors(const gf_module *module)
{
    const gf_node *setter_end = module->syntax.nodes;
    GF_EACH_NODE (each, module->syntax.nodes) {
        if (each->kind == GF_FUNCTION && (gf_node_tags(each) & GF_ENTER))
            setter_end = gf_node_end(each);
        gf_write write = gf_process_write_at(each);
        if (gf_node_is(write.key, GF_STRING) && write.key->name != NULL &&
            (((gf_node_all_tags(write.at) | gf_node_tags(gf_function_of(each)->node)) & GF_SCOPE) ||
             ((gf_node_tags(write.key) & GF_LOCATION) &&
              gf_carried_in(write.value, GF_SESSION | GF_SCOPE))) &&
            !gf_runs_at_startup(gf_function_of(each)))
            write.key->name->selects_scope = true;
        gf_variable *variable = gf_variable_of(each);
        if (variable && variable->storage != GF_LOCAL && each->role != GF_AS_CALLEE &&
            (each->role == GF_AS_TARGET || (each->role == GF_AS_OBJECT && each < setter_end)))
            variable->is_selector |= selects_scope(each);
    }
}

static void note_session_read(gf_project *project, const gf_node *read)
{
    const gf_variable *variable = gf_context_read_at(read);
    if (variable && !project->session_read &&
        ((variable->name->tags & (GF_CALLER | GF_AUTH)) ||
         gf_tags_name_grant(variable->name->tags)))
        project->session_read = read;
}

void gf_project_trace_scope(gf_project *project)
{
    functions found = {0}, tried = {0};
    for (size_t i = 0; i < project->modules.count; i++)
        mark_selectors(project->modules.items[i]);
    for (size_t i = 0; i < project->modules.count; i++)
        GF_EACH_NODE (each, project->modules.items[i]->syntax.nodes)
            if (reads_scope(each)) {
                note_session_read(project, each);
                spread(each, 0, &found, &tried);
            }
    for (size_t depth = 1, done = 0; tried.count > 0; depth++) {
        while (tried.count > 0)
            tried.items[--tried.count]->visited = false;
        for (size_t end = found.count; done < end && depth <= MAX_SCOPE_DEPTH; done++) {
            GF_EACH_USE (call, found.items[done]->calls)
                spread(call, depth, &found, &tried);
            GF_EACH_USE (use, found.items[done]->variable->uses)
                if (property_at(use) != NULL)
                    spread(use, depth, &found, &tried);
        }
    }
    free(found.items);
    free(tried.items);
}
