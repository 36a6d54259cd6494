#include "scan/facts/flow.h"

#include <stdlib.h>

/* Keeps the work on a huge function in bounds. */
enum { MAX_ORIGINS = 2000, MAX_USES = 500 };

#define ADDERS "add append appendleft extend insert update setdefault put set setex store"
#define REMOVERS "clear discard remove pop popitem move_to_end reset"
#define C_COPIERS "strcpy strncpy strlcpy strcat strncat strlcat memcpy memmove snprintf sprintf"

static const gf_node *last_argument(const gf_node *call)
{
    const gf_node *last = NULL;
    GF_EACH_CHILD (child, call)
        last = child->role == GF_AS_ARGUMENT && child->kind != GF_KEYWORD ? child : last;
    return last;
}

static gf_write write_by_method(const gf_node *call, gf_write write)
{
    const gf_node *maker = last_argument(call);
    /* `cache.get_or_set(key, make)` */
    if (maker && (gf_node_tags(call) & GF_LOAD) &&
        (gf_node_named(call, "get_or_set get_or_create get_or_load get_or_compute get_or_fetch")
             ? (maker->kind == GF_LAMBDA || gf_function_named(maker) ||
                gf_node_named(call, "get_or_set"))
             : gf_node_named(call, "get") && maker == gf_node_second(call) &&
                   gf_function_named(maker)))
        return (gf_write){.at = call,
                          .value = maker,
                          .key = maker == gf_node_second(call) ? NULL : gf_node_second(call),
                          .if_absent = true};
    if (!gf_node_named(call, ADDERS))
        return (gf_write){0};
    write.if_absent = gf_node_named(call, "setdefault");
    const gf_node *first = gf_call_argument(call, 0, NULL);
    const gf_node *second =
        gf_node_named(call, "setex") ? last_argument(call) : gf_call_argument(call, 1, NULL);
    write.at = call;
    write.value = second ? second : first ? first : gf_node_second(call);
    if (second != NULL && write.key == NULL)
        write.key = first;
    /* An event is a flag. */
    if (write.value == NULL && gf_node_named(call, "set"))
        write.value = call;
    return write.value ? write : (gf_write){0};
}

/* C fills a buffer with a call, and a local through its address. */
static gf_write write_by_argument(const gf_node *use, const gf_node *argument, gf_write write)
{
    bool address = gf_node_is(gf_node_parent(argument), GF_BINARY) &&
                   gf_node_parent(argument)->op == GF_OP_INTERSECT &&
                   gf_node_parent(argument)->size == argument->size + 1;
    argument = address ? gf_node_parent(argument) : argument;
    const gf_node *call = gf_node_parent(argument);
    const gf_variable *variable = gf_variable_of(use);
    if (!gf_node_is(call, GF_CALL) || argument->role != GF_AS_ARGUMENT)
        return (gf_write){0};
    bool first = argument == gf_node_second(call);
    /* `table_put(table, key, value)` */
    if (first && (gf_node_tags(call) & GF_STORE) && gf_call_argument(call, 2, NULL) &&
        gf_node_in_c(call))
        return (gf_write){.at = call, .value = last_argument(call), .key = gf_node_next(argument)};
    bool copied = first && gf_node_named(call, C_COPIERS);
    if (!copied && !(address && variable && variable->storage == GF_LOCAL))
        return (gf_write){0};
    write.at = write.value = call;
    return write;
}

const gf_node *gf_value_for(const gf_node *target)
{
    const gf_node *binder = gf_node_binder(target), *group = gf_node_parent(target);
    const gf_node *value = gf_node_child(binder, GF_AS_VALUE), *own = gf_node_first(value);
    if (!gf_node_is(binder, GF_ASSIGN) || gf_node_parent(group) != binder ||
        !gf_node_is(value, GF_COLLECTION))
        return value;
    for (const gf_node *each = group + 1; each != target; each = gf_node_next(each))
        own = gf_node_next(own);
    return own ? own : value;
}

gf_write gf_write_at(const gf_node *use)
{
    gf_write write = {0};
    const gf_node *node = use;
    for (; node->role == GF_AS_OBJECT; node = gf_node_parent(node)) {
        const gf_node *parent = gf_node_parent(node);
        if (parent->kind == GF_FIELD && parent->role == GF_AS_CALLEE)
            return write_by_method(gf_node_parent(parent), write);
        write.to_field |= parent->kind == GF_FIELD && write.key == NULL;
        if (parent->kind == GF_INDEX && write.key == NULL)
            write.key = gf_node_next(node);
    }
    write.at = gf_node_binder(node);
    if (write.at == NULL)
        return write_by_argument(use, node, write);
    write.value = gf_value_for(node);
    write.whole = node == use && write.at->op == GF_OP_NONE;
    return write.value ? write : (gf_write){0};
}

bool gf_reads_at(const gf_node *use)
{
    const gf_node *parent = gf_node_parent(use);
    if (gf_write_at(use).at || use->role == GF_AS_TARGET || parent->kind == GF_OUTER ||
        gf_node_above(use, GF_DELETE))
        return false;
    const gf_node *call = parent->role == GF_AS_CALLEE ? gf_node_parent(parent) : parent;
    return !(gf_node_calls(call, REMOVERS " free memset") && gf_node_statement(call) == call);
}

const gf_node *gf_key_at(const gf_node *use)
{
    const gf_node *parent = gf_node_parent(use);
    if (parent->kind == GF_INDEX && use->role == GF_AS_OBJECT)
        return gf_node_next(use);
    if (parent->kind == GF_FIELD && parent->role == GF_AS_CALLEE)
        return gf_call_argument(gf_node_parent(parent), 0, NULL);
    bool member = parent->op == GF_OP_IN || parent->op == GF_OP_NOT_IN;
    return member && use != parent + 1 ? parent + 1 : NULL;
}

const gf_node *gf_value_before(const gf_node *name, const gf_node *place)
{
    const gf_variable *variable = gf_node_is(name, GF_NAME) ? name->variable : NULL;
    const gf_node *value = NULL;
    unsigned seen = 0;
    if (variable == NULL || variable->storage != GF_LOCAL)
        return NULL;
    GF_EACH_USE (use, variable->uses) {
        if (use >= place || ++seen > MAX_USES)
            break;
        const gf_node *binder = gf_node_binder(use);
        if (!gf_node_is(binder, GF_ASSIGN) || binder->op != GF_OP_NONE ||
            gf_node_within(place, binder))
            continue;
        const gf_node *given = gf_value_for(use);
        if (use->role == GF_AS_TARGET || given != gf_node_child(binder, GF_AS_VALUE))
            value = given;
    }
    return value;
}

const gf_node *gf_last_value(const gf_node *name)
{
    return gf_value_before(name, name);
}

const gf_node *gf_parameter_of(const gf_node *node)
{
    const gf_variable *variable = gf_variable_of(node);
    return variable && gf_node_is(variable->definition, GF_PARAMETER) && !gf_node_is_self(node)
               ? variable->definition
               : NULL;
}

gf_tags gf_parameter_tags(const gf_node *parameter)
{
    gf_tags of_type = gf_node_all_tags(gf_node_child(parameter, GF_AS_TYPE));
    return gf_node_tags(parameter) | (of_type & (GF_CALLER | GF_REQUEST | GF_CONFIG));
}

const gf_node *gf_argument_for(const gf_node *call, const gf_node *parameter)
{
    unsigned position = 0;
    GF_EACH_CHILD (child, gf_node_parent(parameter)) {
        if (child == parameter)
            break;
        position += child->kind == GF_PARAMETER && !gf_node_is_self(child);
    }
    return gf_call_argument(call, position, gf_node_text(parameter));
}

static void add_parts(gf_origins *origins, const gf_node *value)
{
    GF_EACH_NODE (each, value)
        if (origins->count < MAX_ORIGINS && (each->kind == GF_NAME || each->kind == GF_FIELD ||
                                             each->kind == GF_CALL || each->kind == GF_STRING))
            GF_PUSH(origins, each);
}

static void add_writes(gf_origins *origins, const gf_variable *variable, const gf_node *horizon)
{
    unsigned seen = 0;
    GF_EACH_USE (use, variable->uses) {
        if (use >= horizon || ++seen > MAX_USES)
            break;
        gf_write write = gf_write_at(use);
        add_parts(origins, write.value);
        add_parts(origins, write.key);
    }
    /* A function defined here stands for all that it closes over. */
    if (gf_node_is(variable->definition, GF_FUNCTION))
        add_parts(origins, gf_node_child(variable->definition, GF_AS_BODY));
}

void gf_origins_add(gf_origins *origins, const gf_node *value)
{
    size_t start = origins->count;
    const gf_node *loop = gf_node_above(value, GF_LOOP);
    const gf_node *horizon = gf_node_end(loop ? loop : value);
    add_parts(origins, value);
    for (size_t i = start; i < origins->count; i++) {
        gf_variable *variable = gf_variable_of(origins->items[i]);
        if (variable == NULL || variable->storage != GF_LOCAL || variable->visited ||
            gf_node_is_self(origins->items[i]))
            continue;
        variable->visited = true;
        add_writes(origins, variable, horizon);
    }
    for (size_t i = start; i < origins->count; i++)
        if (gf_variable_of(origins->items[i]) != NULL)
            origins->items[i]->variable->visited = false;
}

bool gf_origins_use(const gf_origins *origins, const gf_variable *variable)
{
    for (size_t i = 0; i < origins->count && variable != NULL; i++)
        if (gf_variable_of(origins->items[i]) == variable)
            return true;
    return false;
}

gf_tags gf_origins_tags(const gf_origins *origins)
{
    gf_tags tags = 0;
    for (size_t i = 0; i < origins->count; i++)
        tags |=
            gf_node_tags(origins->items[i]) | gf_parameter_tags(gf_parameter_of(origins->items[i]));
    return tags;
}

void gf_origins_clear(gf_origins *origins)
{
    free(origins->items);
    *origins = (gf_origins){0};
}

gf_tags gf_flow_tags(const gf_node *value)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    gf_tags tags = gf_origins_tags(&origins);
    gf_origins_clear(&origins);
    return tags;
}

bool gf_flows_from(const gf_node *value, const gf_variable *variable)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    bool used = gf_origins_use(&origins, variable);
    gf_origins_clear(&origins);
    return used;
}

bool gf_awaits_between(const gf_node *from, const gf_node *to)
{
    for (const gf_node *each = gf_node_end(from); each < to; each++)
        if (each->flags & GF_AWAITED)
            return true;
    return false;
}

const gf_node *gf_exit_of(const gf_node *branch)
{
    const gf_node *last = branch;
    if (gf_node_is(branch, GF_BLOCK) || gf_node_is(branch, GF_WITH)) {
        last = NULL;
        GF_EACH_CHILD (child, branch)
            last = child;
        return gf_exit_of(last);
    }
    bool leaves = gf_node_is(last, GF_RETURN) || gf_node_is(last, GF_RAISE) ||
                  gf_node_is(last, GF_JUMP) || gf_node_calls(last, "exit _exit abort");
    return leaves ? last : NULL;
}

const gf_node *gf_statement_after(const gf_node *statement)
{
    for (const gf_node *parent = NULL; (parent = gf_node_parent(statement)); statement = parent) {
        if (parent->kind == GF_FUNCTION || parent->kind == GF_LOOP)
            break;
        bool sequence =
            parent->kind == GF_BLOCK || parent->kind == GF_MODULE || parent->kind == GF_CASE;
        if (sequence && gf_node_next(statement) != NULL)
            return gf_node_next(statement);
    }
    return NULL;
}
