/* shared-session-state: a write of one caller's value to a place that all share, and a read of it
 * elsewhere. */
#include "scan/facts/assume.h"
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/gate.h"
#include "scan/facts/memo.h"
#include "scan/facts/slot.h"
#include "scan/rules/rules.h"

/* In a longer function, nearly every value has some part of a request in it. */
enum { MAX_SETTER_NODES = 200 };

/* A switch that one caller's request throws, and that a refusal then depends on. */
static bool lifts_a_check(const gf_node *use, const gf_write *write)
{
    if (!write->whole || gf_known_literal(write->value).number != 1 ||
        gf_sharing_at(use) != GF_SHARED || !gf_node_above(use, GF_IF) ||
        !gf_parameter_with(gf_function_of(use), GF_SESSION | GF_REQUEST))
        return false;
    GF_EACH_USE (read, use->variable->uses)
        if (gf_function_of(read) != gf_function_of(use) && !gf_is_affirmed(read) &&
            gf_turns_away(gf_node_child(gf_decision_of(read), GF_AS_BODY)))
            return true;
    return false;
}

static const gf_node *find_read(const gf_node *use, const gf_write *write)
{
    const gf_function *writer = gf_function_of(use);
    GF_EACH_USE (read, use->variable->uses) {
        const gf_function *reader = gf_function_of(read);
        const gf_node *key = gf_key_at(read);
        if (reader->variable == NULL || !gf_reads_at(read) ||
            (gf_node_is_literal(write->key) && gf_node_is_literal(key) &&
             !gf_node_same(key, write->key)))
            continue;
        if (reader != writer ||
            (use->variable->in_class_body && gf_node_calls(write->at, "append extend")) ||
            gf_awaits_between(write->at, read) ||
            (gf_node_in_c(use) && read >= gf_node_end(write->at)))
            return read;
    }
    /* A library reads the settings of its own module or object. */
    const gf_variable *holder = use->variable->holder;
    bool foreign = holder && !holder->is_server && !gf_node_is(holder->definition, GF_CLASS) &&
                   (holder->definition ? holder->definition->kind == GF_IMPORT
                                       : gf_node_is(holder->value, GF_CALL));
    GF_EACH_USE (read, foreign ? holder->uses : NULL)
        if (gf_node_parent(read)->role != GF_AS_TARGET && !gf_node_within(read, write->at) &&
            read->role == GF_AS_OBJECT && gf_function_of(read)->variable &&
            gf_node_above(read, GF_CALL))
            return read;
    return NULL;
}

static bool asks_user(const gf_origins *origins)
{
    for (size_t i = 0; i < origins->count; i++)
        if (origins->items[i]->kind == GF_CALL && (gf_node_tags(origins->items[i]) & GF_PROMPT))
            return true;
    return false;
}

/* A method that is told a session, and keeps its grant or who it is. */
static bool is_switch(const gf_function *method, gf_tags stored)
{
    bool lasts = method->class == NULL || method->class->has_one_object;
    return gf_parameter_with(method, GF_SESSION | GF_SCOPE) && !(stored & GF_CONFIG) &&
           (lasts || (stored & GF_SECRET) || gf_tags_name_grant(stored) ||
            gf_awaits_between(gf_node_first(method->node), gf_node_end(method->node)));
}

/* One call keeps its request's credential on `self` across an await, in an object that nothing
 * marks as one session's own. */
static bool is_parked_on_object(const gf_node *use, const gf_write *write)
{
    const gf_function *method = gf_function_of(use);
    if (gf_sharing_at(use) != GF_ON_OBJECT || method->class == NULL ||
        (method->class->name->tags & (GF_SESSION | GF_REQUEST | GF_HANDLER | GF_CONTEXT)) ||
        !(((gf_node_tags(use) | gf_node_tags(write->key) | gf_slot_tags_of_keys(write->at)) &
           GF_CALLER) ||
          gf_tags_name_grant(gf_node_tags(use))))
        return false;
    return gf_slot_is_read_after_await(use, write);
}

/* Whether some caller of a setter lets other tasks run, and then uses the same object again. */
static bool is_called_before_await(const gf_function *setter)
{
    GF_EACH_USE (call, setter->calls)
        for (const gf_node *each = gf_node_end(call);
             each < gf_node_end(gf_function_of(call)->node); each++)
            if (each->kind == GF_CALL &&
                gf_node_same(gf_call_receiver(each), gf_call_receiver(call)) &&
                gf_awaits_between(call, each + 1))
                return true;
    return false;
}

/* False if the value is the same whoever calls. */
static bool weigh(const gf_node *use, const gf_write *write, gf_level *level)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, write->value);
    gf_origins_add(&origins, write->key);
    bool direct = gf_passed_in(&origins, GF_SESSION | GF_REQUEST) != NULL;
    /* `client.sign_in(request.token)`, on an object that outlives the request */
    bool relayed =
        !(gf_node_tags(use) & GF_LASTING) &&
        (gf_sharing_at(use) == GF_SHARED || gf_slot_is_called_on_global(gf_function_of(use))) &&
        gf_carried_among(&origins, GF_CARRIER);
    /* Settings that are read anew are the same for everyone. */
    bool reloads = write->whole && gf_passed_in(&origins, GF_CONFIG | GF_LOCATION) &&
                   !gf_passed_in(&origins, GF_CALLER | GF_GRANT | GF_SELECT);
    bool varies = (gf_passed_in(&origins, 0) && !reloads) || asks_user(&origins);
    gf_scope_use scope = gf_scope_use_among(&origins);
    gf_origins_clear(&origins);
    gf_tags tags = gf_node_tags(use);
    direct |=
        (scope.at != NULL && scope.depth == 0) ||
        ((tags & GF_ADMITTED) && gf_parameter_with(gf_function_of(use), GF_SESSION | GF_REQUEST));
    if (!varies && !direct && !relayed)
        return false;
    if (gf_sharing_at(use) == GF_ON_OBJECT) {
        *level = (is_parked_on_object(use, write)
                      ? direct
                      : relayed && is_called_before_await(gf_function_of(use)))
                     ? GF_LIKELY
                     : GF_POSSIBLE;
    } else if (gf_sharing_at(use) == GF_ON_SERVER) {
        const gf_function *method = gf_function_of(use);
        bool handles = gf_parameter_with(method, GF_REQUEST) || (tags & GF_CURRENT) ||
                       (gf_node_tags(method->node) & (GF_HANDLER | GF_DISPATCH));
        tags |= gf_node_tags(write->key) | gf_slot_tags_of_keys(write->at);
        *level = relayed || (direct && (handles || is_switch(method, tags)) &&
                             (gf_slot_kind_named(tags) || (tags & GF_TOOL) ||
                              gf_slot_is_read_after_await(use, write)))
                     ? GF_LIKELY
                     : GF_POSSIBLE;
    } else if (direct && write->whole && gf_slot_kind_named(tags)) {
        *level = GF_CERTAIN;
    } else {
        /* What a method stores in its class, it most likely meant for one object. */
        bool misplaced = gf_function_of(use)->class && use->variable->in_class_body &&
                         !gf_node_named(gf_node_root(use), "cls");
        *level =
            direct || relayed || misplaced ||
                    (gf_node_in_c(use) && (gf_node_tags(gf_function_of(use)->node) & GF_HANDLER)) ||
                    (tags & GF_CURRENT) ||
                    (!(tags & (GF_CACHE | GF_LASTING)) && gf_serves_callers(use, 3))
                ? GF_LIKELY
                : GF_POSSIBLE;
    }
    return true;
}

/* The global, class attribute or default argument that a local is another name for. */
static const gf_node *shared_behind(const gf_node *use)
{
    const gf_node *value = gf_last_value(use);
    if (value != NULL)
        return gf_variable_of(value) && gf_sharing_at(value) == GF_SHARED ? value : NULL;
    value = gf_node_child(gf_parameter_of(use), GF_AS_VALUE);
    return gf_node_is(value, GF_COLLECTION) ? value : NULL;
}

/* `tool = TOOLS[name]; tool.token = session.token` */
static void check_table_entry(gf_suspects *suspects, const gf_node *use, const gf_write *write)
{
    const gf_node *field = gf_node_parent(use), *entry = gf_last_value(use);
    const char *kind = gf_slot_kind_named(gf_node_tags(field));
    const gf_node *table = gf_node_is(entry, GF_INDEX)   ? entry + 1
                           : gf_node_calls(entry, "get") ? gf_call_receiver(entry)
                                                         : NULL;
    if (kind == NULL || gf_variable_of(table) == NULL || !(gf_node_tags(table) & GF_TOOL) ||
        gf_sharing_at(table) < GF_ON_SERVER || !gf_slot_is_from_session(write->value) ||
        (gf_node_all_tags(gf_node_second(entry)) & GF_CALLER))
        return;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_LIKELY, field, field, use->variable},
                       "one session's %s is stored in `%s`, on an object that every session shares",
                       kind, gf_spelled(suspects, field));
    gf_relate(finding, entry, "shared here, not copied");
}

/* Until a context variable is set, every context gets the one object that is its default. */
static void check_context_default(gf_suspects *suspects, const gf_node *use)
{
    const gf_node *usual = gf_call_argument(use->variable->value, UINT8_MAX, "default");
    const gf_node *got = gf_node_parent(gf_node_parent(use));
    if (!gf_node_calls(got, "get") ||
        !(gf_node_is(usual, GF_COLLECTION) || gf_node_calls(usual, "set dict list")))
        return;
    GF_EACH_USE (other, use->variable->uses)
        if (other->role == GF_AS_OBJECT && gf_node_named(gf_node_parent(other), "set"))
            return;
    const gf_variable *local =
        got->role == GF_AS_VALUE ? gf_variable_of(gf_node_first(gf_node_parent(got))) : NULL;
    gf_write write = gf_write_at(got);
    GF_EACH_USE (other, local ? local->uses : NULL)
        if (write.at == NULL && other->role == GF_AS_OBJECT)
            write = gf_write_at(other);
    if (write.at == NULL || gf_node_is_literal(write.value))
        return;
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){GF_CERTAIN, write.at, use, use->variable},
        "one session's value is stored in the default of `%s`, which every context shares",
        gf_spelled(suspects, use));
    gf_relate(finding, usual, "shared here, not copied");
}

static void check_alias(gf_suspects *suspects, const gf_node *use)
{
    gf_write write = use->role == GF_AS_OBJECT || gf_node_parent(use)->op == GF_OP_PLUS
                         ? gf_write_at(use)
                         : (gf_write){0};
    if (write.at && write.to_field)
        check_table_entry(suspects, use, &write);
    if (write.at == NULL || write.to_field || gf_is_environment(use))
        return;
    gf_tags tags = gf_node_tags(use);
    bool grows = !write.key && (tags & GF_PLURAL) && ((tags & GF_TOOL) || gf_tags_name_grant(tags));
    const char *kind = grows ? "grant" : gf_slot_kind_stored(use, &write);
    const gf_node *shared = shared_behind(use);
    if (shared && kind == NULL && gf_node_is(write.key, GF_STRING) &&
        gf_carried_in(write.value, GF_CALLER))
        kind = "value";
    if (shared == NULL || kind == NULL)
        return;
    gf_level level = GF_POSSIBLE;
    /* `+=` changes a list in place, but not a tuple. */
    const gf_node *made = gf_variable_of(shared) ? shared->variable->value : shared;
    if (gf_node_calls(made, "frozenset tuple") || (made && (made->flags & GF_FROZEN)) ||
        gf_runs_at_startup(gf_function_of(use)) || !(weigh(use, &write, &level) || grows))
        return;
    gf_finding *finding = gf_suspect_add(
        suspects,
        (gf_claim){gf_parameter_with(gf_function_of(use), GF_CALLER) ? GF_LIKELY : level, use, use,
                   use->variable},
        "one session's %s is stored in `%s`, which is the same object for every call", kind,
        gf_node_text(use));
    gf_relate(finding, shared, "shared here, not copied");
}

/* A decorator that fills a table does so on import, unless it is in the wrapper that it makes. */
static bool is_registration(const gf_node *use)
{
    const gf_function *function = gf_function_of(use),
                      *outer = gf_function_of(gf_node_parent(function->node));
    if (outer && outer->variable &&
        gf_node_named(gf_node_child(function->node, GF_AS_ARGUMENT),
                      "f fn func function cls handler"))
        function = outer;
    GF_EACH_USE (each, function->variable ? function->variable->uses : NULL)
        if (each->role == GF_AS_DECORATOR || gf_node_parent(each)->role == GF_AS_DECORATOR)
            return true;
    return false;
}

/* Whatever it is called: a setter and a getter are each told the session, and share one slot. */
static bool poses_as_per_session(const gf_node *use, const gf_write *write)
{
    if (!write->whole || (gf_node_tags(use) & (GF_NOISE | GF_COUNTED | GF_CONFIG | GF_CACHE)) ||
        !gf_parameter_with(gf_function_of(use), GF_SESSION))
        return false;
    GF_EACH_USE (read, use->variable->uses)
        if (gf_node_parent(read)->kind == GF_RETURN &&
            gf_function_of(read) != gf_function_of(use) &&
            gf_parameter_with(gf_function_of(read), GF_SESSION))
            return true;
    return false;
}

/* A slot that is only asked whether it holds this caller records who owns one resource. */
static bool is_only_compared(const gf_variable *slot)
{
    bool with_caller = false;
    GF_EACH_USE (read, slot->uses) {
        const gf_node *test = gf_node_parent(read);
        if (!gf_reads_at(read))
            continue;
        if (test->kind != GF_BINARY || (test->op != GF_OP_EQUAL && test->op != GF_OP_UNEQUAL))
            return false;
        with_caller |= gf_node_named(
            gf_parameter_of(read == test + 1 ? gf_node_next(read) : test + 1), "owner");
    }
    return with_caller;
}

/* `api.set_token(request.token)`, on a library's object that is kept in a global. */
static void check_setter(gf_suspects *suspects, const gf_node *use)
{
    const gf_node *method = gf_node_parent(use), *call = gf_node_parent(method);
    const char *kind = gf_slot_kind_named(gf_node_tags(method));
    if (method->role != GF_AS_CALLEE || kind == NULL || method->variable || call->function ||
        !(gf_node_tags(method) & GF_ENTER) || !gf_node_is(use->variable->value, GF_CALL) ||
        gf_call_argument(call, 1, NULL) || gf_sharing_at(use) != GF_SHARED ||
        !gf_slot_is_from_session(gf_node_second(call)) || gf_runs_at_startup(gf_function_of(use)))
        return;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_LIKELY, call, use, use->variable},
                       "one session's %s is stored in `%s`, which every session shares", kind,
                       gf_spelled(suspects, use));
    gf_relate(finding, use->variable->value, "made once, here");
}

static void check(gf_suspects *suspects, const gf_node *use)
{
    if (use->variable == NULL || (use->role != GF_AS_TARGET && use->role != GF_AS_OBJECT &&
                                  use->role != GF_AS_ARGUMENT && !gf_node_binder(use)))
        return;
    if (use->variable->storage == GF_GLOBAL && gf_is_context_variable(use->variable)) {
        check_context_default(suspects, use);
        return;
    }
    if (use->variable->storage == GF_LOCAL && gf_sharing_at(use) == GF_PRIVATE) {
        check_alias(suspects, use);
        return;
    }
    if (use->variable->storage == GF_GLOBAL && use->role == GF_AS_OBJECT)
        check_setter(suspects, use);
    gf_write write = gf_write_at(use);
    gf_memo memo;
    gf_level level = GF_POSSIBLE;
    /* `set(value)` on a table's entry is a context variable's or an event's. */
    if (write.at == NULL || write.to_field ||
        (gf_node_calls(write.at, "set") && gf_node_parent(use)->kind == GF_INDEX) ||
        (gf_sharing_at(use) < GF_ON_SERVER && !is_parked_on_object(use, &write) &&
         !(gf_sharing_at(use) == GF_ON_OBJECT &&
           gf_slot_is_called_on_global(gf_function_of(use)))) ||
        gf_node_means(use, "os.environ") ||
        (gf_node_named(gf_function_of(use)->node, "__init__ __post_init__") &&
         gf_sharing_at(use) != GF_SHARED))
        return;
    const char *kind = gf_slot_kind_stored(use, &write);
    if (kind == NULL && poses_as_per_session(use, &write))
        kind = "value";
    bool by_flow = kind == NULL;
    /* A static local is scratch space, and a memo is the business of the rules for those. */
    if (kind == NULL && gf_function_of(use)->variable &&
        use->variable->owner != gf_function_of(use)->node && !gf_memo_at(use, &memo) &&
        gf_function_of(use)->node->size < MAX_SETTER_NODES)
        kind = gf_slot_kind_by_flow(use, &write);
    bool lifts = kind == NULL && lifts_a_check(use, &write);
    if (lifts) {
        kind = "permission";
        level = GF_LIKELY;
    }
    if (kind == NULL || gf_runs_at_startup(gf_function_of(use)) || is_registration(use) ||
        !(lifts || weigh(use, &write, &level)) ||
        (gf_memo_at(use, &memo) && gf_memo_omission(&memo).at != NULL))
        return;
    const gf_node *read = find_read(use, &write);
    if (read == NULL || (by_flow && gf_is_in_adapter(use)))
        return;
    if (is_only_compared(use->variable))
        level = GF_POSSIBLE;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){level, use, use, use->variable},
                       "one session's %s is stored in `%s`, which every session shares", kind,
                       gf_spelled(suspects, use));
    gf_relate(finding, read, "read here");
    GF_EACH_USE (other, read->next_use)
        if (finding->related.count < 4 && gf_function_of(other)->variable && gf_reads_at(other))
            gf_relate(finding, other, "read here");
}

const gf_static_rule gf_rule_shared_state = {"shared-session-state",
                                             GF_KIND(GF_NAME) | GF_KIND(GF_FIELD), check};
