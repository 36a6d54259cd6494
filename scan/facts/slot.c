#include "scan/facts/slot.h"

#include "scan/facts/assume.h"
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/state.h"

const char *gf_slot_kind_named(gf_tags tags)
{
    if (tags & (GF_NOISE | GF_COUNTED | GF_ASK | GF_HANDLER | GF_DENY))
        return NULL;
    if (gf_tags_name_grant(tags) || ((tags & GF_CURRENT) && (tags & GF_TOOL) && (tags & GF_PLURAL)))
        return "grant";
    if (tags & GF_SECRET)
        return "credential";
    bool one = (tags & GF_SESSION) || ((tags & GF_CURRENT) && (tags & (GF_REQUEST | GF_SCOPE)));
    return one && !(tags & GF_PLURAL) ? "identity" : NULL;
}

static bool is_keyed_by_caller(const gf_node *key)
{
    return key && !gf_node_is_literal(key) &&
           ((gf_flow_tags(key) & (GF_CALLER | GF_REQUEST | GF_CONTEXT)) ||
            gf_scope_use_in(key).at ||
            gf_node_calls(key, "get_ident current_thread id pthread_self") || gf_node_in_c(key));
}

gf_tags gf_slot_tags_of_keys(const gf_node *call)
{
    gf_tags tags = 0;
    GF_EACH_NODE (each, gf_node_calls(call, "update") ? call : NULL)
        if (each->kind == GF_KEYWORD || (each->kind == GF_STRING && each->role == GF_AS_TARGET))
            tags |= gf_node_tags(each);
    return tags;
}

bool gf_slot_is_from_session(const gf_node *value)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, value);
    bool found = gf_passed_in(&origins, GF_SESSION | GF_SCOPE) != NULL;
    gf_origins_clear(&origins);
    return found;
}

const char *gf_slot_kind_stored(const gf_node *use, const gf_write *write)
{
    gf_tags keys = gf_slot_tags_of_keys(write->at);
    bool slot = write->whole || keys || gf_node_is_literal(write->key) ||
                (gf_node_in_c(use) && (!write->key || write->at->kind != GF_CALL));
    gf_tags tags = gf_node_tags(use) | keys | (slot ? gf_node_tags(write->key) : 0);
    /* `current_user.value` */
    if (write->whole && use->kind == GF_FIELD && gf_node_named(use, "value current id name"))
        tags |= gf_node_tags(use + 1) & ~GF_PLURAL;
    const char *kind = gf_slot_kind_named(tags);
    if (kind == NULL && write->whole && (tags & GF_TOOL) && (tags & GF_PLURAL) &&
        !(tags & (GF_DENY | GF_CACHE)) && gf_slot_is_from_session(write->value))
        return "grant";
    if (slot && !(write->key && !gf_node_is_literal(write->key) && is_keyed_by_caller(write->key) &&
                  (tags & GF_PLURAL))) {
        const gf_node *value = gf_node_is(write->value, GF_CALL) && gf_node_in_c(use)
                                   ? gf_call_argument(write->value, 1, NULL)
                                   : write->value;
        /* `authenticated = true` */
        if (write->whole && gf_known_literal(value).number == 1)
            return tags & GF_ADMITTED ? "login" : NULL;
        return kind || (write->key && !gf_node_is_literal(write->key)) ||
                       (tags & (GF_NOISE | GF_COUNTED)) || gf_node_is(value, GF_CALL)
                   ? kind
                   : gf_slot_kind_named(gf_label_tags(value));
    }
    /* A collection of sessions is meant to be shared; what they were granted is not. */
    if (is_keyed_by_caller(write->key ? write->key : write->value) &&
        (write->key || !gf_slot_kind_named(gf_label_tags(write->value) & ~GF_SESSION)))
        return NULL;
    if (kind == NULL && !(tags & (GF_CACHE | GF_DENY)) &&
        (gf_node_tags(gf_function_of(use)->node) & GF_SECRET))
        return "credential";
    return gf_tags_name_grant(tags) && !(tags & GF_CACHE) && (!write->key || (tags & GF_ALLOW))
               ? kind
               : NULL;
}

bool gf_slot_is_called_on_global(const gf_function *method)
{
    GF_EACH_USE (call, method->class ? method->calls : NULL) {
        const gf_node *object = gf_call_receiver(call);
        if (gf_variable_of(object) && gf_sharing_at(object) >= GF_ON_SERVER)
            return true;
    }
    return false;
}

bool gf_slot_is_read_after_await(const gf_node *use, const gf_write *write)
{
    const gf_function *method = gf_function_of(use);
    GF_EACH_USE (read, use->variable->uses) {
        const gf_function *reader = gf_function_of(read);
        if (reader->class != method->class || !gf_reads_at(read))
            continue;
        if (reader == method && read > use && gf_awaits_between(write->at, read))
            return true;
        GF_EACH_USE (call, reader == method ? NULL : reader->calls)
            if (gf_function_of(call) == method && call > use &&
                gf_awaits_between(write->at, call) &&
                gf_parameter_with(method, GF_REQUEST | GF_SESSION))
                return true;
    }
    return false;
}

/* `entry->next = head; head = entry;` adds to a list of all of them. */
static bool is_linked_in(const gf_node *use, const gf_write *write)
{
    const gf_variable *entry = gf_variable_of(write->value);
    GF_EACH_USE (each, entry && entry->storage == GF_LOCAL ? entry->uses : NULL)
        if (each->role == GF_AS_OBJECT && gf_node_same(gf_write_at(each).value, use))
            return true;
    return false;
}

static bool reads_variable(const gf_node *node, const void *variable)
{
    return gf_variable_of(node) == variable && gf_reads_at(node);
}

/* Whether another handler reads the slot, or code that the function which fills it goes on to
 * call: then an argument is being passed through it. */
static bool is_read_back(const gf_node *use, const gf_node *from)
{
    GF_EACH_USE (other, use->variable->uses)
        if (gf_function_of(other) != gf_function_of(use) && gf_reads_at(other) &&
            gf_parameter_with(gf_function_of(other),
                              gf_caller_tags(gf_parameter_behind(from)) & GF_CARRIER))
            return true;
    const gf_node *end = gf_node_end(gf_function_of(from)->node);
    gf_search read = {.wanted = reads_variable, .subject = use->variable, .limit = 2};
    for (const gf_node *each = gf_node_end(gf_node_statement(from)); each < end; each++)
        if (each->kind == GF_CALL && each->function && each->function != gf_function_of(use) &&
            gf_search_down(&read, each->function->node))
            return true;
    return false;
}

/* What a form says may well be meant for everyone. */
static bool is_submitted(const gf_node *request)
{
    return request->role == GF_AS_OBJECT &&
           gf_node_named(gf_node_parent(request),
                         "form json body data args params query POST text payload");
}

static bool is_result_of_login(const gf_node *value)
{
    const gf_node *made = gf_last_value(gf_node_root(value));
    gf_tags tags = gf_node_is(made, GF_CALL) ? gf_node_tags(made) : 0;
    return (tags & GF_VERIFY) && (tags & (GF_AUTH | GF_SECRET)) && gf_flows_from_parameter(made) &&
           gf_parameter_with(gf_function_of(value), GF_REQUEST);
}

const char *gf_slot_kind_by_flow(const gf_node *use, const gf_write *write)
{
    bool slot = write->whole || gf_node_is(write->key, GF_STRING) ||
                gf_slot_tags_of_keys(write->at) ||
                (gf_node_in_c(use) && !write->key && write->at->kind == GF_CALL);
    /* What a method adds to a list in the class's body, every instance has. */
    bool misplaced = !write->key && use->variable->in_class_body && use->kind == GF_FIELD &&
                     gf_node_is_self(use + 1) && gf_sharing_at(use) == GF_SHARED;
    /* One session's tool, in the table that all are served from. */
    if (write->key && !slot && (gf_node_tags(use) & (GF_TOOL | GF_CACHE)) == GF_TOOL &&
        !is_keyed_by_caller(write->key) &&
        (gf_sharing_at(use) == GF_SHARED || gf_slot_is_called_on_global(gf_function_of(use))))
        return gf_carried_in(write->value, GF_SESSION) ? "tool" : NULL;
    if (!(slot || misplaced) || (write->key && !gf_node_is_literal(write->key)) ||
        write->at->op != GF_OP_NONE ||
        ((gf_node_tags(use) | gf_node_tags(write->key)) &
         (GF_NOISE | GF_COUNTED | GF_CACHE | GF_ERROR | GF_HANDLER)))
        return NULL;
    if (is_result_of_login(write->value))
        return "identity";
    const gf_node *from = gf_carried_in(write->value, misplaced ? GF_SESSION : GF_CARRIER);
    if (from == NULL || gf_node_named(gf_function_of(use)->node, "__new__") ||
        gf_node_named(use, "stdout stderr") || (gf_origin_tags(from) & GF_CONFIG) ||
        is_linked_in(use, write))
        return NULL;
    gf_tags flow = gf_flow_tags(write->value);
    const char *kind = gf_slot_kind_named(flow & (GF_CALLER | GF_GRANT));
    /* Not all that a request brings is its caller's own. */
    if (kind == NULL && !(gf_origin_tags(from) & (GF_SESSION | GF_SCOPE)) && !(flow & GF_AUTH) &&
        (is_submitted(from) || !is_read_back(use, from)))
        return NULL;
    if (gf_sharing_at(use) == GF_SHARED || gf_slot_is_called_on_global(gf_function_of(use)))
        return kind ? kind : "value";
    return gf_slot_is_read_after_await(use, write) ? (kind ? kind : "value") : NULL;
}
