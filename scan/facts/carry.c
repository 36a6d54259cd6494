#include "scan/facts/carry.h"

#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/checks.h"

enum { MAX_CALLS_DEEP = 2, MAX_CALLERS = 6, MAX_ORIGINS = 40 };

bool gf_is_servers_part(const gf_node *origin)
{
    const gf_node *part = gf_node_root(origin);
    while (part && part->role == GF_AS_OBJECT)
        if (gf_node_named(part = gf_node_parent(part), "app application server srv loop"))
            return true;
    return false;
}

static const gf_node *carried_from(const gf_node *origin, gf_tags tags, unsigned depth);

/* A value with very many origins depends on everything, which says nothing. */
static const gf_node *carried_in(const gf_node *value, gf_tags tags, unsigned depth)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    const gf_node *found = NULL;
    for (size_t i = 0; i < origins.count && origins.count <= MAX_ORIGINS && found == NULL; i++)
        found = carried_from(origins.items[i], tags, depth);
    gf_origins_clear(&origins);
    return found;
}

static const gf_node *carried_from(const gf_node *origin, gf_tags tags, unsigned depth)
{
    if (origin == NULL)
        return NULL;
    const gf_node *parameter = gf_parameter_behind(origin), *found = NULL;
    if (parameter && (gf_node_parent(parameter)->kind != GF_FUNCTION || gf_is_servers_part(origin)))
        return NULL;
    if (parameter && origin->role != GF_AS_CALLEE && origin->kind != GF_CALL &&
        (gf_origin_tags(origin) & tags) &&
        !(gf_node_tags(origin) & (GF_PLURAL | GF_CONFIG | GF_NOISE)))
        return gf_runs_at_startup(gf_function_of(origin)) ? NULL : origin;
    if (depth > MAX_CALLS_DEEP)
        return NULL;
    const gf_variable *member = origin->kind == GF_FIELD ? origin->variable : NULL;
    if (member && member->set_on_self && member->value && gf_node_is_self(origin + 1))
        return carried_in(member->value, tags, depth + 1);
    unsigned seen = 0;
    GF_EACH_USE (call,
                 parameter && origin->kind == GF_NAME ? gf_function_of(parameter)->calls : NULL)
        if (found == NULL && ++seen <= MAX_CALLERS)
            found = carried_in(gf_argument_for(call, parameter), tags, depth + 1);
    return found;
}

const gf_node *gf_carried_from(const gf_node *origin, gf_tags tags)
{
    return carried_from(origin, tags, 0);
}

const gf_node *gf_carried_among(const gf_origins *origins, gf_tags tags)
{
    for (size_t i = 0; i < origins->count && origins->count <= MAX_ORIGINS; i++)
        if (gf_carried_from(origins->items[i], tags))
            return origins->items[i];
    return NULL;
}

const gf_node *gf_carried_in(const gf_node *value, gf_tags tags)
{
    return carried_in(value, tags, 0);
}

static bool is_callers_list(const gf_node *list, unsigned depth)
{
    list = gf_unwrap(list);
    if (list == NULL || depth > MAX_CALLS_DEEP ||
        (gf_label_tags(list) &
         (GF_DENY | GF_DEMAND | GF_REQUEST | GF_NOISE | GF_CONFIG | GF_TASTE)))
        return false;
    const gf_node *owner =
        gf_node_calls(list, "get") ? gf_call_receiver(list)
        : list->kind == GF_FIELD || gf_node_is(gf_node_child(list, GF_AS_ARGUMENT), GF_STRING)
            ? list + 1
            : NULL;
    gf_tags tags = gf_node_tags(owner) | gf_parameter_tags(gf_parameter_of(owner));
    if ((gf_label_tags(list) & GF_PLURAL) && !(tags & (GF_PLURAL | GF_CONFIG)) &&
        ((tags & (GF_CALLER | GF_AUTH | GF_GRANT)) || gf_node_named(owner, "key") ||
         (gf_parameter_of(owner) && gf_carried_from(owner, GF_SESSION))))
        return true;
    /* `spaces = directory.spaces_for(user)` */
    const gf_node *made = gf_unwrap(gf_last_value(list));
    if (gf_node_is(made, GF_CALL) && (gf_node_tags(list) & GF_PLURAL) &&
        !gf_call_argument(made, 1, NULL) &&
        (gf_node_all_tags(gf_call_argument(made, 0, NULL)) &
         (GF_SESSION | GF_CONFIG | GF_PLURAL)) == GF_SESSION)
        return true;
    if (gf_last_value(list) != NULL)
        return is_callers_list(gf_last_value(list), depth + 1);
    const gf_node *parameter = list->kind == GF_NAME ? gf_parameter_of(list) : NULL;
    unsigned seen = 0;
    GF_EACH_USE (call, parameter ? gf_function_of(parameter)->calls : NULL) {
        const gf_node *argument = gf_argument_for(call, parameter);
        if (++seen > MAX_CALLERS)
            break;
        if (((gf_label_tags(argument) & GF_PLURAL) && gf_is_grant(argument)) ||
            is_callers_list(argument, depth + 1))
            return true;
    }
    return false;
}

bool gf_is_callers_list(const gf_node *list)
{
    return is_callers_list(list, 0);
}
