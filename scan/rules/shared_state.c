/* shared-session-state: one caller's value is written where it outlives the request, under no key
 * of that caller's, and read back. */
#include <string.h>

#include "scan/analysis/grant.h"
#include "scan/analysis/memo.h"
#include "scan/rules/rules.h"

enum { MAX_CALLERS = 12 };

#define PERSONAL (GF_SESSION | GF_SECRET | GF_SCOPE | GF_GRANT)

static bool takes_other_field(const gf_value *read, const gf_name *field)
{
    const gf_value *next = read < gf_block_last(read->block) ? read + 1 : NULL;
    return field != NULL && gf_value_is(next, GF_IR_GET) && next->count == 1 &&
           next->operands[0] == read && next->name != field;
}

static const gf_value *find_read(gf_variable state, const gf_value *write)
{
    const gf_value *own = NULL;
    GF_EACH_USE (use, state.symbol ? state.symbol->uses : NULL) {
        const gf_value *read = use->value;
        if (gf_value_is_write(read) || (read->flags & GF_IS_WRITTEN) ||
            takes_other_field(read, state.field) || gf_function_of(read)->outer == NULL ||
            gf_function_of(read)->is_constructor)
            continue;
        if (gf_function_of(read) != gf_function_of(write))
            return read;
        own = own ? own : read;
    }
    /* A library reads its own settings, and an object its own fields. */
    return own || (state.symbol && state.symbol->path == NULL && state.field == NULL) ? own
                                                                                      : state.root;
}

/* Each object is made with a value of its own for the member. */
static bool is_own_identity(const gf_symbol *member)
{
    GF_EACH_USE (use, member->uses)
        if (use->value->op == GF_IR_SET && gf_function_of(use->value)->is_constructor &&
            gf_value_base(gf_write_value(use->value))->op == GF_IR_PARAMETER)
            return true;
    return false;
}

/* One request's value is parked in a member, and read back later in the same call. */
static const gf_value *parked_read(const gf_value *write, gf_variable state)
{
    const gf_function *function = gf_function_of(write);
    const gf_symbol *class = gf_function_class(function);
    if (class == NULL || gf_class_is_per_caller(class) || is_own_identity(state.symbol) ||
        gf_value_plain(gf_write_value(write))->op == GF_IR_PARAMETER)
        return NULL;
    bool has_waited = false;
    GF_EACH_VALUE (value, function) {
        if (value > write && has_waited && value->op == GF_IR_GET &&
            value->symbol == state.symbol && !(value->flags & GF_IS_WRITTEN))
            return value;
        GF_EACH_USE (use, value > write && has_waited && value->op == GF_IR_CALL && value->function
                              ? state.symbol->uses
                              : NULL)
            if (gf_function_of(use->value) == value->function && use->value->op == GF_IR_GET)
                return use->value;
        has_waited |= value > write && (value->flags & GF_IS_AWAITED);
    }
    return NULL;
}

/* A call that gives one request's value to a method of an object that the caller keeps. */
static const gf_value *lending_call(const gf_use *calls, const gf_value *parameter)
{
    size_t count = 0;
    for (const gf_use *use = calls; use != NULL && count++ < MAX_CALLERS; use = use->next) {
        const gf_value *call = use->value;
        const gf_symbol *class = gf_function_class(gf_function_of(call));
        const gf_value *object = call->operands[0];
        /* What a table of tools gives out lasts as long as the table. */
        while (object->op == GF_IR_CALL && (object->flags & GF_ON_RECEIVER) &&
               (gf_name_labels(object->name) & GF_GETS))
            object = object->operands[0];
        gf_variable holder = gf_variable_of(object);
        bool lasts = holder.lifetime == GF_FOR_EVERYONE ||
                     (holder.lifetime == GF_WITH_OBJECT && class != NULL &&
                      !gf_class_is_per_caller(class) && !(class->name->labels & GF_CONFIG));
        const gf_value *key = gf_access_key(call->operands[0]);
        if (lasts && !(key && gf_slice_labels(key, GF_VIA_OPERANDS, GF_CALLER)) &&
            gf_value_origin(gf_call_argument(call, parameter), GF_VIA_PARTS,
                            GF_SESSION | GF_REQUEST) != NULL)
            return call;
    }
    return NULL;
}

/* An object of unknown lifetime is shared if a lasting holder aims it at each request in turn. */
static const gf_value *find_lender(const gf_value *write)
{
    const gf_function *function = gf_function_of(write);
    const gf_value *parameter = gf_value_base(gf_value_plain(gf_write_value(write)));
    if (parameter->op != GF_IR_PARAMETER || gf_value_is_self(parameter) ||
        function->class == NULL || gf_variable_is_keyed(write))
        return NULL;
    const gf_value *call = lending_call(function->callers, parameter);
    return call ? call : lending_call(gf_function_namesakes(function), parameter);
}

/* Whether the function puts the old value back: that is for missing-restore to judge. */
static bool is_swap(const gf_value *write, gf_variable state)
{
    GF_EACH_VALUE (other, gf_function_of(write)) {
        const gf_value *back =
            other->op == write->op && other->symbol == write->symbol && other->name == write->name
                ? gf_write_value(other)
                : NULL;
        if (back != NULL && (back->op == GF_IR_LOAD || back->op == GF_IR_GET) &&
            state.symbol != NULL && gf_variable_of(back).symbol == state.symbol)
            return true;
    }
    return false;
}

/* It is only kept to tell whether the same caller has come again. */
static bool is_key(const gf_value *read, const gf_value *stored)
{
    GF_EACH_VALUE (test, read->block) {
        const gf_value *other =
            test->op == GF_IR_EQUAL ? test->operands[test->operands[0] == read] : NULL;
        if (other != NULL && (test->operands[0] == read || test->operands[1] == read))
            return other->op == GF_IR_PARAMETER && stored->op == GF_IR_PARAMETER &&
                   other->name == stored->name;
    }
    return false;
}

static const char *kind_of(gf_labels labels)
{
    return labels & GF_GRANT     ? "grant"
           : labels & GF_SECRET  ? "credential"
           : labels & GF_SESSION ? "identity"
           : labels & GF_SCOPE   ? "profile"
                                 : "value";
}

static gf_advice is_given(const gf_value *value, void *context)
{
    (void)context;
    return value->op == GF_IR_PARAMETER && !gf_value_is_self(value) ? GF_FOUND : GF_GO_ON;
}

/* Where one caller's value enters; NULL if what is written is nobody's. */
static const gf_value *find_origin(const gf_value *write, gf_variable state, gf_labels slot)
{
    const gf_function *function = gf_function_of(write);
    const gf_value *value = gf_write_value(write);
    const gf_value *origin =
        gf_value_origin(value, GF_VIA_DATA, GF_SESSION | GF_REQUEST | GF_SCOPE);
    if (origin != NULL || !((slot | gf_value_labels(value)) & (PERSONAL | GF_OVERRIDE)))
        return origin;
    const gf_value *given = gf_slice(value, GF_VIA_OPERANDS, is_given, NULL),
                   *caller = gf_function_parameter(function, GF_SESSION | GF_REQUEST);
    /* Every object of the class writes to the same place. */
    bool is_of_class =
        state.symbol && state.symbol->storage == GF_MEMBER && state.lifetime == GF_FOR_EVERYONE &&
        !state.symbol->per_instance &&
        (function->is_constructor || gf_value_is_self(gf_value_base(write->operands[0])));
    if (given != NULL && (slot & PERSONAL) &&
        (caller != NULL || (is_of_class && (function->is_constructor || write->op == GF_IR_ADD)) ||
         (write->op == GF_IR_ADD && function->summary.is_served)))
        return given;
    if (value->op == GF_IR_CONSTANT)
        return value->kinds == GF_IS_TRUE && (slot & (GF_ALLOW | GF_OVERRIDE)) &&
                       state.field == NULL && state.symbol->storage == GF_GLOBAL
                   ? caller
                   : NULL;
    return gf_value_origin(value, GF_VIA_DATA | GF_VIA_CALLERS,
                           GF_SESSION | GF_REQUEST | (slot & GF_CURRENT ? GF_GRANT : 0));
}

static gf_advice is_personal(const gf_value *value, void *context)
{
    (void)context;
    return gf_value_stands_for(value, GF_CALLER) && gf_value_base(value)->op == GF_IR_PARAMETER &&
                   !gf_value_is_self(gf_value_base(value))
               ? GF_FOUND
               : GF_GO_ON;
}

/* It is made from the session or the request that the function serves. */
static bool comes_from_caller(const gf_value *value, const gf_value *origin)
{
    return gf_value_base(origin)->op == GF_IR_PARAMETER && gf_value_plain(value)->op != GF_IR_PHI &&
           gf_labels_have(gf_value_labels(gf_value_base(origin)), GF_SESSION | GF_REQUEST,
                          GF_ONE_WORD);
}

/* A setter is given a user's name as readily once, by the operator, as for each request. So the
 * value must be taken out of a request or a session, or else go where the name says that it
 * changes. */
static bool is_per_request(const gf_value *write, gf_variable state, gf_labels slot,
                           const gf_value *origin)
{
    const gf_value *value = gf_write_value(write), *base = gf_value_base(origin);
    const gf_function *function = gf_function_of(write);
    if (write->op == GF_IR_ADD)
        return gf_value_labels(value) & (GF_DETAIL | GF_TOOL | GF_PROGRAM | GF_LOCATION);
    if ((slot & GF_CURRENT) || base->op != GF_IR_PARAMETER || value->op == GF_IR_CONSTANT)
        return true;
    if (gf_function_of(origin) != function)
        return (slot & GF_SESSION) || gf_value_stands_for(origin, GF_SESSION) ||
               ((slot & GF_SECRET) && gf_value_stands_for(base, GF_REQUEST));
    if (gf_value_plain(value) != origin ||
        (origin != base && gf_value_stands_for(base, GF_SESSION | GF_REQUEST)))
        return true;
    bool is_of_class =
        state.symbol != NULL && state.symbol->storage == GF_MEMBER && !state.symbol->per_instance;
    return is_of_class ||
           (state.lifetime == GF_FOR_EVERYONE &&
            function->parameter_count > 1U + function->has_self &&
            !(gf_name_labels(function->name) & GF_ENTER)) ||
           gf_value_origin(origin, GF_VIA_PARTS | GF_VIA_CALLERS, GF_REQUEST) != NULL;
}

/* A request that changes the settings is meant to change them for everyone. */
static bool is_setting(gf_variable state, const gf_value *origin)
{
    return (gf_name_labels(state.root->name) & GF_CONFIG) &&
           !gf_value_stands_for(origin, GF_SESSION) &&
           gf_function_of(origin)->summary.role == GF_IR_AS_ROUTE;
}

/* That an object is shared is only inferred. Unless a server fills its own member, the value must
 * be a part of what a request brought, and not merely made with it. */
static bool is_plainly_a_callers(const gf_value *write, gf_variable state, const gf_value *origin)
{
    if (state.symbol != NULL && state.symbol->storage == GF_CAPTURED &&
        state.lifetime == GF_WITH_OBJECT)
        return state.field == NULL;
    if (state.symbol == NULL || !state.symbol->per_instance)
        return true;
    const gf_symbol *class = gf_function_class(gf_function_of(write));
    if (class != NULL && (class->name->labels & GF_SERVER) &&
        gf_function_of(origin) == gf_function_of(write))
        return true;
    return gf_slice_reaches(gf_write_value(write), GF_VIA_PARTS | GF_VIA_CALLERS, origin);
}

static gf_level level_of(const gf_value *write, gf_variable state, gf_labels slot,
                         const gf_value *origin)
{
    const gf_function *function = gf_function_of(write);
    const gf_value *value = gf_write_value(write);
    bool is_own = gf_function_of(origin) == function;
    const gf_symbol *class = gf_function_class(function);
    if (gf_function_is_aside(function) ||
        (((class ? class->name->labels : 0) | function->module->labels) & GF_NOISE) ||
        is_setting(state, origin) || !is_per_request(write, state, slot, origin) ||
        !is_plainly_a_callers(write, state, origin))
        return GF_LEVEL_NOTE;
    if (!(slot & PERSONAL) && value->op != GF_IR_CONSTANT)
        return is_own && state.lifetime == GF_FOR_EVERYONE && !(slot & (GF_CACHE | GF_REQUEST)) &&
                       comes_from_caller(value, origin) &&
                       gf_slice(value, GF_VIA_OPERANDS, is_personal, NULL)
                   ? GF_LEVEL_WARNING
                   : GF_LEVEL_NOTE;
    bool is_direct = is_own && gf_value_stands_for(origin, GF_SESSION | GF_REQUEST) &&
                     origin != gf_value_plain(value) &&
                     gf_slice_reaches(value, GF_VIA_PARTS, origin) &&
                     (slot & (GF_SESSION | GF_SECRET | GF_GRANT));
    return is_direct && state.symbol && state.symbol->storage == GF_GLOBAL && state.field == NULL
               ? GF_LEVEL_ERROR
               : GF_LEVEL_WARNING;
}

/* Variables that are filled one after another are one fault. */
static const void *cause_of(const gf_candidates *out, const gf_value *write, gf_variable state,
                            const gf_value *lender)
{
    const gf_candidate *latest = out->list.count > 0 ? &out->list.items[out->list.count - 1] : NULL;
    if (latest != NULL && latest->at->block == write->block &&
        latest->finding->level != GF_LEVEL_NOTE && strcmp(latest->finding->rule, out->rule) == 0)
        return latest->cause;
    return lender ? (const void *)gf_function_of(write) : state.symbol;
}

static void check_write(gf_candidates *out, const gf_value *write, gf_variable state)
{
    const gf_value *value = gf_write_value(write), *plain = gf_value_plain(value), *lender = NULL,
                   *read = NULL;
    gf_labels slot = gf_name_labels(state.field ? state.field : state.root->name);
    /* `current.value` is what `current` says. */
    slot |= state.field != NULL && (gf_name_labels(state.root->name) & GF_CURRENT)
                ? state.root->name->labels & (PERSONAL | GF_CURRENT)
                : 0;
    /* A list of profiles or users is no one's own. */
    slot &= slot & GF_PLURAL ? ~(GF_SCOPE | GF_SESSION) : ~(gf_labels)0;
    gf_labels labels =
        (slot | (plain->op == GF_IR_CONSTANT ? 0 : gf_value_labels(value))) & PERSONAL;
    bool is_collected = write->op == GF_IR_ADD;
    if ((slot & (GF_NOISE | GF_COUNTED | GF_DENY | GF_PLUMBING)) ||
        gf_labels_have(slot, GF_CACHE, GF_GRANT) || (gf_name_labels(plain->name) & GF_NOISE) ||
        (is_collected && !gf_labels_have(slot, GF_GRANT, GF_ALLOW)) || plain->op == GF_IR_CLOSURE ||
        plain->op == GF_IR_LENGTH)
        return;
    const gf_value *origin = find_origin(write, state, slot);
    if (origin == NULL || gf_slice_reaches(value, GF_VIA_OPERANDS, state.root) ||
        (labels == 0 && plain->op != GF_IR_CONSTANT &&
         gf_slice_labels(value, GF_VIA_OPERANDS, GF_CALLER) == NULL))
        return;
    if (state.lifetime == GF_WITH_OBJECT && state.symbol->storage == GF_MEMBER &&
        (labels == 0 || ((lender = find_lender(write)) == NULL &&
                         (gf_function_of(origin) != gf_function_of(write) ||
                          (read = parked_read(write, state)) == NULL))))
        return;
    read = read ? read : find_read(state, write);
    if (read == NULL || is_swap(write, state) || is_key(read, plain) ||
        (is_collected ? gf_slice_labels(value, GF_VIA_PARTS, GF_SESSION) != NULL
                      : plain->op != GF_IR_CONSTANT && gf_memo_of(write).guard != NULL))
        return;
    const char *name = gf_candidates_spell(out, write->op == GF_IR_SET ? write : state.root);
    gf_candidates_add(out,
                      (gf_spot){level_of(write, state, slot, origin), write, name,
                                cause_of(out, write, state, lender)},
                      "one session's %s is stored in `%s`, which every session shares",
                      kind_of(labels), name);
    gf_candidates_relate(out, read, "read here");
    gf_candidates_relate(out, lender, "a lasting object is given each request's value here");
    gf_candidates_relate(out, gf_function_of(origin) != gf_function_of(write) ? origin : NULL,
                         "one caller's value comes from here");
}

/* A store takes the session that asks, does nothing with it, and looks in a table of everyone's. */
static void check_ignored_session(gf_candidates *out, const gf_function *function)
{
    const gf_value *session = function->class && !function->is_constructor
                                  ? gf_function_parameter(function, GF_SESSION)
                                  : NULL;
    if (session == NULL || (session->flags & GF_IS_USED) ||
        !(gf_name_labels(session->name) & GF_DETAIL) || gf_class_is_per_caller(function->class))
        return;
    GF_EACH_FUNCTION (inner, function->module)
        if (inner->outer == function)
            return;
    GF_EACH_VALUE (read, function) {
        const gf_value *key =
            read->op == GF_IR_GET && (read->flags & GF_FEEDS_RESULT) ? gf_access_key(read) : NULL;
        gf_variable state = key && key->op == GF_IR_PARAMETER && !(gf_value_labels(key) & GF_CALLER)
                                ? gf_variable_of(read)
                                : (gf_variable){0};
        if (state.lifetime == GF_FOR_A_CALL)
            continue;
        const char *name = gf_candidates_spell(out, state.root);
        gf_candidates_add(out, (gf_spot){GF_LEVEL_WARNING, read, name, state.symbol},
                          "`%s` is ignored, so any session can read what another put in `%s`",
                          gf_name_text(session->name), name);
        gf_candidates_relate(out, session, "the session is given here");
        return;
    }
}

/* `tools = DEFAULT_TOOLS`, and then more is added for one caller: to the list that all start from.
 */
static void check_default_grant(gf_candidates *out, const gf_function *function)
{
    const gf_value *caller = gf_function_parameter(function, GF_SESSION | GF_REQUEST);
    GF_EACH_VALUE (write, function) {
        const gf_value *list = caller && (write->op == GF_IR_ADD || write->op == GF_IR_MERGE)
                                   ? write->operands[0]
                                   : NULL;
        if (!gf_value_is(list, GF_IR_LOAD) || list->bound == NULL ||
            list->symbol->storage != GF_GLOBAL || !gf_value_is_fixed(list) ||
            !gf_value_may_be_grant(list))
            continue;
        gf_candidates_add(out, (gf_spot){GF_LEVEL_WARNING, write, list->name->text, list->symbol},
                          "one session's grant is added to `%s`, which every session starts from",
                          list->name->text);
        gf_candidates_relate(out, list, "this is the list itself, and no copy");
    }
}

/* `tools[name].user = user`: the key is the tool's, and not the caller's. */
static bool aims_tool(const gf_value *write)
{
    const gf_value *tool = write->operands[0];
    return write->op == GF_IR_SET && write->count == 2 &&
           (gf_name_labels(write->name) & GF_CALLER) &&
           (tool->op == GF_IR_GET || tool->op == GF_IR_ITEM) &&
           gf_labels_have(gf_value_labels(tool->operands[0]), GF_TOOL, GF_ABILITY) &&
           !gf_variable_is_keyed(tool->operands[0]);
}

void gf_check_shared_state(gf_candidates *out, const gf_function *function)
{
    if (function->summary.at_startup)
        return;
    check_ignored_session(out, function);
    check_default_grant(out, function);
    GF_EACH_VALUE (write, function) {
        /* `queue.put(item)` and `variable.set(value)` are calls of an object that we do not know.
         */
        bool is_opaque =
            write->op == GF_IR_SET && (write->flags & GF_WAS_CALL) && write->count == 2;
        if (!gf_value_is_write(write) || gf_write_value(write) == NULL || is_opaque ||
            (gf_variable_is_keyed(write) && !aims_tool(write)))
            continue;
        gf_variable state = gf_variable_of(write);
        bool is_new = function->is_constructor && state.symbol != NULL &&
                      state.symbol->per_instance &&
                      gf_value_is_self(gf_value_base(write->operands[0]));
        if (state.lifetime != GF_FOR_A_CALL && !is_new && !gf_candidates_are_late(out))
            check_write(out, write, state);
    }
}
