#include "scan/facts/caller.h"

#include "scan/facts/calls.h"

static bool is_connection(const gf_node *parameter)
{
    GF_EACH_USE (use, parameter->variable ? parameter->variable->uses : NULL)
        if (use->role == GF_AS_OBJECT && gf_node_parent(use)->role == GF_AS_CALLEE &&
            gf_node_named(gf_node_parent(use), "query execute scalars commit post request"))
            return true;
    return false;
}

const gf_node *gf_route_of(const gf_node *function)
{
    GF_EACH_CHILD (child, function)
        if (child->role == GF_AS_DECORATOR &&
            gf_node_named(child,
                          "route get post put patch delete websocket api_view tool call_tool task"))
            return child;
    return NULL;
}

static bool is_boolean(const gf_node *type)
{
    GF_EACH_NODE (each, type)
        if (each->kind != GF_OTHER && each->kind != GF_INDEX && each->kind != GF_BINARY &&
            !gf_node_named(each, "bool Optional None"))
            return false;
    return type != NULL;
}

/* An "event" that threads wait on carries no request. */
static bool is_signal(const gf_node *parameter)
{
    GF_EACH_NODE (each, gf_node_child(parameter, GF_AS_TYPE))
        if (gf_node_means(each, "threading.Event") || gf_node_means(each, "asyncio.Event"))
            return true;
    return false;
}

bool gf_runs_concurrently(const gf_function *function)
{
    GF_EACH_USE (use, function->variable ? function->variable->uses : NULL) {
        const gf_node *call = gf_node_above(use, GF_CALL);
        if (use->role == GF_AS_CALLEE)
            call = gf_node_above(call, GF_CALL);
        if (gf_node_calls(call, "partial"))
            call = gf_node_above(call, GF_CALL);
        if (gf_node_calls(call, "Thread submit run_in_executor to_thread create_task gather "
                                "ensure_future start_soon pthread_create thrd_create") ||
            (gf_node_calls(call, "map imap imap_unordered starmap") && gf_call_receiver(call)))
            return true;
    }
    return false;
}

gf_tags gf_held_tags(const gf_node *parameter)
{
    gf_tags tags = 0;
    GF_EACH_USE (use, parameter && parameter->variable ? parameter->variable->uses : NULL)
        for (const gf_node *part = use; part->role == GF_AS_OBJECT;) {
            part = gf_node_parent(part);
            tags |= part->role == GF_AS_CALLEE ? 0 : gf_node_tags(part);
        }
    return tags;
}

gf_tags gf_caller_tags(const gf_node *parameter)
{
    gf_tags tags = gf_parameter_tags(parameter);
    const gf_node *usual = gf_node_child(parameter, GF_AS_VALUE);
    if (gf_node_is(usual, GF_TRUE) || gf_node_is(usual, GF_FALSE) ||
        is_boolean(gf_node_child(parameter, GF_AS_TYPE)) || is_signal(parameter) ||
        ((tags & GF_SESSION) && is_connection(parameter)))
        return 0;
    return tags | (gf_route_of(gf_node_parent(parameter)) ? GF_REQUEST : 0);
}

static const gf_node *root_of(const gf_node *origin)
{
    const gf_node *parent = gf_node_parent(origin);
    bool key = origin->kind == GF_STRING && origin == gf_node_second(parent) &&
               (parent->kind == GF_INDEX || gf_node_calls(parent, "get"));
    return gf_node_root(key ? parent : origin);
}

const gf_node *gf_parameter_behind(const gf_node *origin)
{
    const gf_node *root = root_of(origin), *parameter = gf_parameter_of(root);
    const gf_variable *local = gf_variable_of(root);
    return parameter || !local || !gf_node_is(local->definition, GF_DECLARE)
               ? parameter
               : gf_parameter_of(local->value);
}

gf_tags gf_origin_tags(const gf_node *origin)
{
    const gf_node *parameter = gf_parameter_behind(origin);
    gf_tags tags = gf_node_tags(origin);
    /* The "client" and the "users" that settings speak of are not the caller. */
    if (origin->kind != GF_NAME && (gf_parameter_tags(parameter) & GF_CONFIG))
        return tags & ~(origin->kind == GF_STRING ? GF_REQUEST | GF_SESSION : GF_REQUEST);
    if (origin->kind != GF_NAME)
        return tags;
    return gf_parameter_of(origin) ? gf_caller_tags(parameter)
                                   : gf_parameter_tags(origin->variable->definition) | tags;
}

const gf_node *gf_parameter_with(const gf_function *function, gf_tags tags)
{
    GF_EACH_CHILD (child, function->node)
        if (child->kind == GF_PARAMETER && (gf_caller_tags(child) & tags))
            return child;
    return NULL;
}

const gf_node *gf_passed_in(const gf_origins *origins, gf_tags tags)
{
    for (size_t i = 0; i < origins->count; i++) {
        const gf_node *origin = origins->items[i];
        if (gf_parameter_behind(origin) && (tags == 0 || (gf_origin_tags(origin) & tags)))
            return origin;
    }
    return NULL;
}

const gf_node *gf_passed_by_caller(const gf_node *origin, gf_tags tags)
{
    const gf_node *parameter = origin ? gf_parameter_behind(origin) : NULL, *found = NULL;
    GF_EACH_USE (call, parameter ? gf_function_of(parameter)->calls : NULL) {
        gf_origins origins = {0};
        gf_origins_add(&origins, gf_argument_for(call, parameter));
        if (found == NULL && !gf_runs_at_startup(gf_function_of(call)))
            found = gf_passed_in(&origins, tags);
        gf_origins_clear(&origins);
    }
    return found;
}

static bool takes_caller(const gf_node *node, const void *subject)
{
    (void)subject;
    return node->kind == GF_PARAMETER && (gf_caller_tags(node) & (GF_SESSION | GF_REQUEST));
}

bool gf_serves_callers(const gf_node *node, unsigned depth)
{
    return gf_search_up(&(gf_search){.wanted = takes_caller, .limit = depth}, node);
}

bool gf_flows_from_parameter(const gf_node *value)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    bool passed = gf_passed_in(&origins, 0) != NULL;
    gf_origins_clear(&origins);
    return passed;
}

static const gf_node *if_passed_in(const gf_node *value)
{
    return gf_flows_from_parameter(value) ? value : NULL;
}

/* The key of `table[key]`, `table.get(key)`, `getattr(object, key)` or `find(table, key)`. */
static gf_dispatch lookup_in(const gf_node *value)
{
    if (gf_node_is(value, GF_BINARY) && value->op == GF_OP_INTERSECT)
        value = gf_node_first(value);
    /* `table.get(name) or table.get(other)` chooses by both. */
    if (gf_node_is(value, GF_OR) && lookup_in(gf_node_second(value)).choice)
        return lookup_in(gf_node_second(value));
    if (gf_node_is(value, GF_INDEX))
        return (gf_dispatch){if_passed_in(gf_node_second(value)), value + 1};
    if (!gf_node_is(value, GF_CALL) ||
        !((gf_node_tags(value) & GF_LOAD) || gf_node_named(value, "getattr next")))
        return (gf_dispatch){0};
    const gf_node *first = gf_call_argument(value, 0, NULL),
                  *second = gf_call_argument(value, 1, NULL);
    if (gf_node_named(value, "getattr"))
        return (gf_dispatch){if_passed_in(second), first};
    if (gf_node_named(value, "get"))
        return (gf_dispatch){if_passed_in(first), gf_call_receiver(value)};
    if (gf_node_named(value, "next"))
        return (gf_dispatch){if_passed_in(first),
                             gf_node_child(gf_node_find(first, GF_LOOP), GF_AS_VALUE)};
    return (gf_dispatch){if_passed_in(second) ? second : if_passed_in(first), value + 1};
}

/* `for tool in tools: if tool.name == name: tool.run()` */
static gf_dispatch search_around(const gf_node *call, const gf_node *chosen)
{
    const gf_node *loop = gf_node_above(call, GF_LOOP);
    for (const gf_node *each = loop; loop != NULL && each < call; each++) {
        bool compares = gf_node_calls(each, "strcmp strcasecmp");
        if (!compares && each->op != GF_OP_EQUAL && each->op != GF_OP_UNEQUAL)
            continue;
        const gf_node *left = compares ? gf_node_second(each) : each + 1,
                      *right = gf_node_next(left);
        const gf_node *entry =
            gf_node_is(right, GF_FIELD) && gf_node_same(right + 1, chosen) ? right : left;
        const gf_node *source = gf_node_child(loop, GF_AS_VALUE);
        /* C walks a table with a pointer that starts at it. */
        if (source == NULL && gf_variable_of(chosen) &&
            gf_node_is(chosen->variable->value, GF_NAME))
            source = chosen->variable->value;
        if (gf_node_is(entry, GF_FIELD) && gf_node_same(entry + 1, chosen))
            return (gf_dispatch){if_passed_in(entry == left ? right : left),
                                 chosen->kind == GF_INDEX ? chosen + 1
                                 : source                 ? source
                                                          : chosen};
    }
    return (gf_dispatch){0};
}

/* `backend.call_tool(name, ...)`. A literal in front, as of an SQL statement, leaves no choice. */
static gf_dispatch named_in_arguments(const gf_node *call)
{
    const gf_node *first = gf_call_argument(call, 0, NULL);
    if (gf_node_find(first, GF_STRING) && first->kind != GF_INDEX && first->kind != GF_CALL)
        return (gf_dispatch){0};
    GF_EACH_CHILD (argument,
                   gf_node_named(gf_call_receiver(call), "conn connection cursor cur db _conn _db")
                       ? NULL
                       : call)
        if (argument->role == GF_AS_ARGUMENT &&
            ((gf_node_tags(call) & GF_TOOL) ||
             (gf_node_all_tags(argument) & (GF_TOOL | GF_LABEL))) &&
            if_passed_in(argument))
            return (gf_dispatch){argument, call + 1};
    return (gf_dispatch){0};
}

gf_dispatch gf_dispatch_at(const gf_node *call)
{
    if (!gf_node_is(call, GF_CALL) || call->size == 1)
        return (gf_dispatch){0};
    const gf_node *callee = gf_node_first(call), *chosen = callee;
    bool runs = gf_node_tags(callee) & GF_DISPATCH;
    if (callee->kind == GF_FIELD &&
        (runs ||
         (callee[1].kind == GF_INDEX &&
          ((call->flags & GF_AWAITED) || gf_node_parent(call)->kind == GF_RETURN) &&
          !gf_node_named(call, "get pop copy")) ||
         gf_node_named(callee, "fn func function cb callback stream impl action")))
        chosen = gf_node_first(callee);
    gf_dispatch found = lookup_in(gf_node_is(chosen, GF_NAME) ? gf_last_value(chosen) : chosen);
    if (found.choice == NULL && chosen != callee)
        found = search_around(call, chosen);
    return found.choice == NULL && runs && !(gf_node_tags(callee) & (GF_LOAD | GF_STARTUP))
               ? named_in_arguments(call)
               : found;
}
