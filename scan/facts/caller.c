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

gf_tags gf_caller_tags(const gf_node *parameter)
{
    gf_tags tags = gf_parameter_tags(parameter);
    return (tags & GF_SESSION) && is_connection(parameter) ? 0 : tags;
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
        const gf_node *parameter = gf_parameter_of(gf_node_root(origin));
        gf_tags own = origin->kind == GF_NAME ? gf_caller_tags(parameter) : gf_node_tags(origin);
        if (parameter != NULL && (tags == 0 || (own & tags)))
            return origin;
    }
    return NULL;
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

static const gf_node *if_passed_in(const gf_node *value)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    bool passed = gf_passed_in(&origins, 0) != NULL;
    gf_origins_clear(&origins);
    return passed ? value : NULL;
}

/* The key of `table[key]`, `table.get(key)`, `getattr(object, key)` or `find(table, key)`. */
static const gf_node *lookup_key(const gf_node *value)
{
    if (gf_node_is(value, GF_BINARY) && value->op == GF_OP_INTERSECT)
        value = gf_node_first(value);
    if (gf_node_is(value, GF_INDEX))
        return if_passed_in(gf_node_second(value));
    if (!gf_node_is(value, GF_CALL) ||
        !((gf_node_tags(value) & GF_LOAD) || gf_node_named(value, "getattr next")))
        return NULL;
    const gf_node *second = gf_call_argument(value, 1, NULL);
    const gf_node *key = gf_node_named(value, "get") ? NULL : if_passed_in(second);
    return key || gf_node_named(value, "getattr") ? key
                                                  : if_passed_in(gf_call_argument(value, 0, NULL));
}

const gf_node *gf_dispatch_choice(const gf_node *call)
{
    if (!gf_node_is(call, GF_CALL) || call->size == 1)
        return NULL;
    const gf_node *callee = gf_node_first(call), *chosen = callee;
    gf_tags tags = gf_node_tags(callee);
    if (callee->kind == GF_FIELD && ((tags & GF_DISPATCH) || gf_node_named(callee, "fn func cb")))
        chosen = gf_node_first(callee);
    const gf_node *key = lookup_key(chosen->kind == GF_NAME ? gf_last_value(chosen) : chosen);
    if (key != NULL || !(tags & GF_DISPATCH))
        return key;
    /* `backend.call_tool(name, ...)` */
    GF_EACH_CHILD (argument, call)
        if (argument->role == GF_AS_ARGUMENT &&
            ((tags & GF_TOOL) || (gf_node_all_tags(argument) & (GF_TOOL | GF_LABEL))) &&
            if_passed_in(argument))
            return argument;
    return NULL;
}
