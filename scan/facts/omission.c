/* What a memo's work depends on and its key leaves out. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/memo.h"

/* The key is whatever the guard looks up or compares the store with. */
static void add_key(gf_origins *key, const gf_memo *memo)
{
    gf_origins_add(key, memo->write.key);
    /* `store = {key: value}` keeps the newest entry only. */
    const gf_node *entry = memo->write.whole ? gf_node_first(memo->write.value) : NULL;
    if (gf_node_is(entry, GF_PAIR) && gf_node_is(gf_node_first(entry), GF_NAME))
        gf_origins_add(key, entry + 1);
    for (const gf_node *each = gf_function_of(memo->store)->node; each < memo->store; each++) {
        if (each->kind != GF_BINARY || (each->op != GF_OP_EQUAL && each->op != GF_OP_UNEQUAL))
            continue;
        GF_EACH_CHILD (side, each) {
            const gf_node *other = side == each + 1 ? gf_node_next(side) : each + 1;
            const gf_node *root = gf_node_root(side);
            const gf_variable *variable = gf_variable_of(root);
            bool stored = variable && !(gf_node_tags(side) & GF_NOISE) &&
                          (variable->storage == GF_GLOBAL || gf_node_is_self(root) ||
                           gf_flows_from(side, memo->store->variable));
            if (stored && !gf_node_is_literal(other))
                gf_origins_add(key, other);
        }
    }
    /* So is all that the guard itself compares. */
    GF_EACH_NODE (each, gf_node_child(memo->guard, GF_AS_TEST))
        if (gf_node_calls(each, "strcmp memcmp strncmp") ||
            ((each->op == GF_OP_EQUAL || each->op == GF_OP_UNEQUAL) &&
             !gf_node_is_literal(gf_node_second(each))))
            gf_origins_add(key, each);
    for (const gf_node *test = gf_node_above(memo->store, GF_IF); test;
         test = gf_node_above(test, GF_IF))
        if (gf_scope_use_in(gf_node_child(test, GF_AS_TEST)).depth == 1)
            gf_origins_add(key, gf_node_child(test, GF_AS_TEST));
}

static bool is_logging(const gf_node *statement)
{
    return statement->kind == GF_CALL &&
           ((gf_node_tags(statement) | gf_node_tags(gf_node_root(statement))) & GF_NOISE);
}

static void add_statements(gf_origins *work, const gf_node *first, const gf_node *end)
{
    for (const gf_node *each = first; each < end; each++)
        if (is_logging(each) || each->kind == GF_RAISE)
            each += each->size - 1;
        else if (each->kind == GF_NAME || each->kind == GF_FIELD || each->kind == GF_CALL ||
                 each->kind == GF_STRING)
            GF_PUSH(work, each);
    /* What the work's locals were taken from. */
    for (size_t i = 0, count = work->count; i < count; i++)
        GF_EACH_NODE (part, gf_last_value(work->items[i]))
            if (part < first && part->kind == GF_FIELD &&
                ((gf_node_tags(part) & GF_SCOPE) || gf_parameter_behind(part) ||
                 gf_carried_from(part, GF_SESSION | GF_SCOPE)))
                GF_PUSH(work, part);
}

static void add_work(gf_origins *work, const gf_memo *memo)
{
    if (memo->gives_value || !(memo->is_flag || memo->write.key))
        gf_origins_add(work, memo->write.value);
    else if ((gf_node_within(memo->store, memo->guard) &&
              !(gf_decision_of(memo->store) == memo->guard &&
                gf_exit_of(gf_node_second(memo->guard)))) ||
             gf_function_of(memo->store) != gf_function_of(memo->guard))
        add_statements(work, gf_node_second(memo->guard), gf_node_end(memo->guard));
    else
        add_statements(work, gf_node_end(memo->guard),
                       gf_node_end(gf_function_of(memo->guard)->node));
}

/* What the key's ends say: of `request.path` that is "path". */
static gf_tags tags_of_ends(const gf_origins *key)
{
    gf_tags tags = 0;
    for (size_t i = 0; i < key->count; i++) {
        const gf_node *part = key->items[i];
        if (part->role == GF_AS_OBJECT && gf_node_parent(part)->role != GF_AS_CALLEE &&
            !(gf_node_tags(gf_node_parent(part)) & GF_LABEL))
            continue;
        gf_tags own = gf_node_tags(part) | gf_parameter_tags(gf_parameter_of(part));
        tags |= own | (gf_tags_name_grant(own) ? GF_GRANT : 0) |
                ((own & GF_REQUEST) && (own & GF_LABEL) ? GF_SESSION : 0);
    }
    return tags;
}

static bool is_handed_whole(const gf_node *origin)
{
    const gf_node *parameter = origin->kind == GF_NAME ? gf_parameter_of(origin) : NULL;
    return parameter && origin->role == GF_AS_ARGUMENT &&
           (gf_node_named(parameter, "request req ctx") ||
            (gf_held_tags(parameter) & (GF_SESSION | GF_SECRET)));
}

static bool is_keyed_by(const gf_origins *key, const gf_node *origin)
{
    for (size_t i = 0; i < key->count; i++) {
        const gf_node *part = key->items[i];
        bool whole = part->role != GF_AS_OBJECT || (gf_node_parent(part)->role == GF_AS_CALLEE &&
                                                    !gf_node_named(gf_node_parent(part), "get"));
        if ((gf_node_same(part, origin) && (whole || !is_handed_whole(origin))) ||
            (whole && gf_parameter_of(part) == gf_parameter_behind(origin)))
            return true;
    }
    return false;
}

static bool gives_plain_fact(const gf_memo *memo)
{
    const gf_node *function = gf_function_of(memo->store)->node;
    const gf_node *type = gf_node_child(function, GF_AS_TYPE);
    if (gf_node_named(gf_node_first(type), "Optional"))
        type = gf_node_second(type);
    else if (gf_node_is(gf_node_second(type), GF_NONE))
        type = gf_node_first(type);
    return gf_node_named(type, "int bool") && !gf_decides(function);
}

/* The "role" of a chat message is no one's rank. */
static bool is_speaker(const gf_node *origin)
{
    GF_EACH_NODE (each, gf_node_named(origin, "role") ? gf_function_of(origin)->node : NULL)
        if (each->kind == GF_STRING && gf_node_named(each, "assistant"))
            return true;
    return false;
}

/* Each object has its own `self.token`, but they all share the store. */
static gf_omission omitted_member(const gf_memo *memo, const gf_origins *work,
                                  const gf_origins *key)
{
    const gf_variable *class = gf_function_of(memo->store)->class;
    bool keyed = (tags_of_ends(key) & GF_CALLER) || (class && class->has_one_object);
    for (size_t i = 0; i < key->count; i++)
        keyed |= gf_node_is_self(key->items[i]) && key->items[i]->role != GF_AS_OBJECT;
    for (size_t i = 0; i < work->count && memo->sharing == GF_SHARED && !keyed; i++) {
        const gf_node *origin = work->items[i];
        const gf_variable *member = origin->kind == GF_FIELD ? origin->variable : NULL;
        if (member && member->set_on_self && member != memo->store->variable &&
            gf_node_is_self(origin + 1) && gf_carried_from(origin, GF_CALLER) &&
            !gf_origins_use(key, member))
            return (gf_omission){.at = origin};
    }
    return (gf_omission){0};
}

static gf_omission omitted_argument(const gf_memo *memo, const gf_origins *work,
                                    const gf_origins *key)
{
    gf_tags stored = gf_node_tags(memo->store);
    gf_tags keyed = tags_of_ends(key);
    gf_omission best = {0};
    for (size_t i = 0; i < work->count; i++) {
        const gf_node *origin = work->items[i], *parameter = gf_parameter_behind(origin);
        if (parameter == NULL || gf_node_parent(parameter)->kind != GF_FUNCTION ||
            origin->role == GF_AS_CALLEE || is_keyed_by(key, origin))
            continue;
        gf_tags tags = gf_origin_tags(origin);
        if (origin->role != GF_AS_OBJECT && gf_node_named(origin, "auth headers"))
            tags |= GF_SECRET;
        /* A one-shot has no key at all, so whatever a request brings is left out. */
        if (memo->is_flag && key->count == 0 &&
            (gf_caller_tags(parameter) & (GF_REQUEST | GF_CONTEXT)) &&
            (tags & (GF_CONFIG | GF_LOCATION | GF_TOOL)))
            tags |= GF_SCOPE;
        /* Whatever one call is given, the next may be given another. */
        if (memo->is_flag && key->count == 0 && memo->sharing == GF_SHARED &&
            origin->kind == GF_FIELD && !(gf_parameter_tags(parameter) & (GF_CONFIG | GF_SERVER)) &&
            !(tags & GF_NOISE) && !gf_is_servers_part(origin))
            tags |= GF_SCOPE;
        if (origin->kind == GF_FIELD && !gf_origins_use(key, parameter->variable) &&
            gf_is_callers_list(origin))
            tags |= GF_GRANT;
        /* A request that is handed on whole brings whoever made it. */
        if (memo->gives_value && is_handed_whole(origin))
            tags |= GF_SESSION;
        /* A plain name may be one profile's all the same. */
        if (origin->kind == GF_NAME && !(tags & GF_CALLER) &&
            (key->count == 0 || origin->role != GF_AS_OBJECT) &&
            (gf_carried_from(origin, GF_SCOPE | GF_SESSION) ||
             (key->count == 0 && memo->is_flag && origin->role != GF_AS_OBJECT &&
              gf_carried_from(origin, GF_CARRIER))))
            tags |= GF_SCOPE;
        if (!(tags & GF_CALLER) && !(gf_tags_name_grant(tags) && !(tags & GF_ASK) &&
                                     (origin->kind != GF_STRING || (tags & GF_PLURAL))))
            continue;
        /* A key that tells callers apart may well tell their other traits apart too. */
        bool doubtful = (tags & GF_SCOPE)
                            ? keyed & (GF_SCOPE | GF_SECRET | GF_LOCATION | (stored & GF_SESSION))
                        : (tags & GF_SECRET) ? keyed & GF_CALLER
                                             : keyed & (GF_SESSION | GF_SECRET);
        /* A credential only opens the way to a number or a flag that describes the address. */
        doubtful |=
            (tags & GF_CALLER) == GF_SECRET && (keyed & GF_LOCATION) && gives_plain_fact(memo);
        /* A grant that is passed beside the caller's name can change under that name. */
        doubtful &= !(origin->kind == GF_NAME && (tags & GF_PLURAL) && !(tags & GF_CALLER) &&
                      !(keyed & GF_GRANT));
        doubtful |= is_speaker(origin);
        if (best.at == NULL || (best.doubtful && !doubtful))
            best = (gf_omission){.at = origin, .doubtful = doubtful};
    }
    return best;
}

static bool uses_scope(const gf_node *node, const void *subject)
{
    (void)subject;
    gf_scope_use use = gf_scope_use_at(node);
    return use.at != NULL && use.depth <= 2;
}

/* A one-shot's work may be a call that returns nothing. */
static gf_scope_use scope_in_effects(const gf_origins *work)
{
    for (size_t i = 0; i < work->count; i++) {
        const gf_node *call = work->items[i];
        gf_search search = {.wanted = uses_scope};
        if (call->kind == GF_CALL && call->function &&
            gf_search_down(&search, call->function->node)) {
            gf_scope_use inner = gf_scope_use_at(search.found);
            return (gf_scope_use){call, inner.source, inner.depth + 1};
        }
    }
    return (gf_scope_use){0};
}

/* Far from the read of the scope, the names must agree that the value is a profile's own, and is
 * more than a limit, a start-up step or the place of another cache. */
static bool sounds_scoped(const gf_memo *memo, const gf_node *source)
{
    gf_tags stored = gf_node_tags(memo->store), from = gf_node_tags(source);
    gf_tags telling = GF_CONFIG | GF_CALLER | GF_AUTH | GF_ALLOW | GF_TOOL | GF_REQUEST;
    bool place = (stored & from & GF_LOCATION) != 0;
    return (((stored | from) & telling) || place) &&
           !(stored & (GF_COUNTED | GF_ERROR | GF_STARTUP)) && !(from & GF_CACHE);
}

static bool any_sounds_scoped(const gf_memo *memo, const gf_origins *work)
{
    for (size_t i = 0; i < work->count; i++) {
        gf_scope_use use = gf_scope_use_at(work->items[i]);
        if (use.at && use.depth <= GF_SURE_SCOPE_DEPTH && sounds_scoped(memo, use.at))
            return true;
    }
    return false;
}

/* Scoped calls return before the memo, or have a table of their own beside it. */
static bool serves_scopes_apart(const gf_memo *memo)
{
    GF_EACH_NODE (each, gf_function_of(memo->guard)->node) {
        if (each->kind == GF_IF && gf_node_end(each) <= memo->guard &&
            gf_node_is(gf_node_first(each), GF_BINARY) && each[1].op == GF_OP_UNEQUAL &&
            gf_node_is(gf_node_second(each + 1), GF_NONE) && gf_scope_use_at(each + 2).at &&
            gf_scope_use_at(each + 2).depth <= 1 &&
            gf_node_is(gf_exit_of(gf_node_second(each)), GF_RETURN))
            return true;
        gf_write write =
            each->role == GF_AS_OBJECT && gf_variable_of(each) ? gf_write_at(each) : (gf_write){0};
        if (write.key && gf_node_same(write.value, memo->write.value) &&
            gf_sharing_at(each) == GF_SHARED && gf_scope_use_in(write.key).at)
            return true;
    }
    return false;
}

static bool searches_path(const gf_node *node, const void *subject)
{
    (void)subject;
    return gf_node_calls(node, "which");
}

/* Where a program is installed is a fact about the machine, whichever profile asks. */
static bool finds_program(const gf_memo *memo)
{
    return gf_search_down(&(gf_search){.wanted = searches_path}, gf_function_of(memo->store)->node);
}

static gf_omission omitted_scope(const gf_memo *memo, const gf_origins *work, const gf_origins *key)
{
    gf_scope_use scope = gf_scope_use_among(work);
    if (scope.at == NULL && !memo->gives_value)
        scope = scope_in_effects(work);
    if (scope.at == NULL || gf_scope_use_among(key).at != NULL)
        return (gf_omission){0};
    bool doubtful =
        (tags_of_ends(key) & (GF_CALLER | GF_LOCATION)) || scope.depth > GF_SURE_SCOPE_DEPTH ||
        serves_scopes_apart(memo) || finds_program(memo) ||
        (memo->sharing != GF_SHARED && scope.depth > 1) ||
        (scope.depth > 2 && !sounds_scoped(memo, scope.at) && !any_sounds_scoped(memo, work));
    return (gf_omission){scope.at, scope, doubtful};
}

gf_omission gf_memo_omission(const gf_memo *memo)
{
    gf_origins work = {0}, key = {0};
    add_work(&work, memo);
    gf_omission omission = {0};
    if (work.count > 0 && !gf_runs_at_startup(gf_function_of(memo->store))) {
        add_key(&key, memo);
        omission = omitted_argument(memo, &work, &key);
        if (omission.at == NULL)
            omission = omitted_member(memo, &work, &key);
        gf_omission scope = omitted_scope(memo, &work, &key);
        if (omission.at == NULL || (omission.doubtful && scope.at != NULL))
            omission = scope;
    }
    gf_origins_clear(&work);
    gf_origins_clear(&key);
    return omission;
}
