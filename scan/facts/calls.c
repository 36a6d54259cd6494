#include "scan/facts/calls.h"

#include <stdlib.h>
#include <string.h>

#include "scan/facts/flow.h"

enum { UNKNOWN, AT_STARTUP, LATER };
enum { MAX_CALLERS_DEEP = 12, MAX_SEARCHED = 300 };

static bool is_command(const gf_function *function)
{
    unsigned parameters = 0;
    bool parsed_arguments = false;
    GF_EACH_CHILD (child, function->node) {
        if (child->role == GF_AS_DECORATOR && gf_node_named(child, "command group") &&
            gf_node_named(gf_node_root(child), "click typer cli app main"))
            return true;
        parameters += child->kind == GF_PARAMETER;
        parsed_arguments |= child->kind == GF_PARAMETER && gf_node_named(child, "args argv");
    }
    /* A wrapper's `*args` are no command line. */
    bool nested = gf_node_above(function->node, GF_FUNCTION) != NULL;
    return gf_node_named(function->node, "main") ||
           (parameters == 1 && parsed_arguments && !nested);
}

static bool sounds_like_startup(const gf_function *function)
{
    gf_tags tags = gf_node_tags(function->node);
    GF_EACH_CHILD (child, function->node)
        if (child->kind == GF_PARAMETER &&
            (gf_parameter_tags(child) &
             (GF_SESSION | GF_REQUEST | (function->class ? GF_SCOPE : 0))))
            return false;
    return (tags & GF_STARTUP) && !(tags & (GF_SESSION | GF_REQUEST)) &&
           !gf_node_named(function->node, "__init__ __post_init__");
}

/* A `while` or `for (;;)` in main() is where a simple server serves. */
static bool is_in_serving_loop(const gf_node *node)
{
    while ((node = gf_node_above(node, GF_LOOP)) != NULL)
        if (gf_node_child(node, GF_AS_TARGET) == NULL)
            return true;
    return false;
}

static bool is_called_by_another(const gf_function *function)
{
    GF_EACH_USE (call, function->calls)
        if (gf_function_of(call) != function)
            return true;
    return false;
}

static bool runs_at_startup(gf_function *function, unsigned depth);

static bool is_only_called_at_startup(const gf_function *function, unsigned depth)
{
    GF_EACH_USE (use, function->variable->uses)
        if (use->role != GF_AS_CALLEE && use->role != GF_AS_TARGET)
            return false;
    GF_EACH_USE (call, function->calls)
        if (is_in_serving_loop(call) || gf_node_above(call, GF_LAMBDA) ||
            !runs_at_startup(gf_function_of(call), depth + 1))
            return false;
    return true;
}

static bool runs_at_startup(gf_function *function, unsigned depth)
{
    if (function->startup == UNKNOWN && depth <= MAX_CALLERS_DEEP) {
        function->startup = AT_STARTUP; /* so that recursion alone changes nothing */
        bool early = function->variable == NULL || is_command(function) ||
                     (is_called_by_another(function) ? is_only_called_at_startup(function, depth)
                                                     : sounds_like_startup(function));
        function->startup = early ? AT_STARTUP : LATER;
    }
    return function->startup == AT_STARTUP;
}

bool gf_runs_at_startup(gf_function *function)
{
    return runs_at_startup(function, 0);
}

bool gf_serves_terminal(const gf_node *node)
{
    const gf_function *function = gf_function_of(node);
    GF_EACH_NODE (each, function->variable ? function->node : NULL)
        if (gf_node_calls(each, "input") && each[1].kind == GF_NAME && !gf_variable_of(each + 1))
            return true;
    return function->class && (function->class->name->tags & GF_TERMINAL);
}

typedef struct stop {
    const gf_node *code;
    unsigned depth;
} stop;

typedef GF_ARRAY(stop) queue;

static void enqueue(queue *stops, gf_function *function, unsigned depth)
{
    if (function == NULL || function->visited || function->variable == NULL ||
        stops->count >= MAX_SEARCHED)
        return;
    function->visited = true;
    GF_PUSH(stops, (stop){function->node, depth});
}

static void add_callees(queue *stops, stop from)
{
    GF_EACH_NODE (each, from.code)
        if (each->kind == GF_CALL)
            enqueue(stops, each->function, from.depth + 1);
        else if (each->kind == GF_FIELD) /* a property, or a method passed along */
            enqueue(stops, gf_function_named(each), from.depth + 1);
}

static void add_callers(queue *stops, stop from)
{
    const gf_function *function = gf_function_of(from.code);
    enqueue(stops, gf_function_of(gf_node_parent(from.code)), from.depth);
    GF_EACH_USE (call, function->calls)
        enqueue(stops, gf_function_of(call), from.depth + 1);
    GF_EACH_USE (use, function->variable ? function->variable->uses : NULL)
        enqueue(stops, gf_function_of(use), from.depth + 1);
}

static bool run(gf_search *search, const gf_node *code, void (*widen)(queue *, stop))
{
    queue stops = {0};
    GF_PUSH(&stops, (stop){code, 0});
    search->found = NULL;
    for (size_t i = 0; i < stops.count && search->found == NULL; i++) {
        search->depth = stops.items[i].depth;
        GF_EACH_NODE (each, stops.items[i].code) {
            if (search->wanted(each, search->subject)) {
                search->found = each;
                break;
            }
        }
        if (search->found == NULL && search->depth < search->limit)
            widen(&stops, stops.items[i]);
    }
    for (size_t i = 1; i < stops.count; i++)
        stops.items[i].code->function->visited = false;
    free(stops.items);
    return search->found != NULL;
}

bool gf_search_down(gf_search *search, const gf_node *code)
{
    return run(search, code, add_callees);
}

bool gf_search_up(gf_search *search, const gf_node *code)
{
    return run(search, gf_function_of(code)->node, add_callers);
}

bool gf_is_in_adapter(const gf_node *node)
{
    const gf_node *root = gf_function_of(node)->module->syntax.nodes;
    bool imports = false, defines = false;
    GF_EACH_NODE (each, root) {
        if (each->role == GF_AS_TARGET && gf_node_named(each, "gf_adapter") && gf_node_in_c(each))
            return true;
        const char *path = each->kind == GF_IMPORT ? gf_node_text(gf_node_first(each)) : "";
        imports |= strcmp(path, "grantfence") == 0 || strstr(path, "grantfence.") == path;
        defines |= each->kind == GF_CLASS && gf_node_named(each, "Adapter");
    }
    return imports && defines;
}
