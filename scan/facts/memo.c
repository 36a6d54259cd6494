#include "scan/facts/memo.h"

#include <string.h>

#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"

/* Whether `decision` asks a global that its function goes on to write: a memo's age or its key. */
static bool tests_own_record(const gf_node *decision)
{
    GF_EACH_NODE (each, gf_node_first(decision)) {
        const gf_variable *record = gf_variable_of(each);
        if (record == NULL || record->storage != GF_GLOBAL || gf_decision_of(each) + 1 == each)
            continue;
        for (const gf_node *later = gf_node_end(decision);
             later < gf_node_end(gf_function_of(decision)->node); later++)
            if (gf_variable_of(later) == record && gf_write_at(later).at)
                return true;
    }
    return false;
}

/* The `if` that tests what `read` gives, at once or through a local. */
static const gf_node *guard_of(const gf_node *read)
{
    const gf_node *decision = gf_decision_of(read), *statement = gf_node_statement(read);
    const gf_node *attempt = gf_node_parent(gf_node_parent(statement));
    if (gf_node_is(decision, GF_IF))
        return decision;
    if (gf_node_is(attempt, GF_TRY) &&
        gf_node_named(gf_node_first(gf_node_find(attempt, GF_CATCH)), "KeyError"))
        return attempt;
    const gf_node *branch = gf_node_above(read, GF_IF);
    if (gf_node_parent(read)->kind == GF_RETURN && tests_own_record(branch))
        return branch;
    const gf_node *assignment = gf_node_above(read, GF_ASSIGN);
    GF_EACH_NODE (target, gf_node_child(assignment, GF_AS_TARGET)) {
        const gf_variable *alias = gf_node_binder(target) ? gf_variable_of(target) : NULL;
        GF_EACH_USE (use, alias && alias->storage == GF_LOCAL ? alias->uses : NULL)
            if (use > read && gf_node_is(gf_decision_of(use), GF_IF))
                return gf_decision_of(use);
    }
    return NULL;
}

static bool skips(const gf_node *guard, const gf_node *store)
{
    if (gf_node_within(store, guard))
        return !gf_node_within(store, gf_node_child(guard, GF_AS_TEST));
    const gf_node *exit = gf_node_find(guard, GF_RETURN);
    return guard < store && exit != NULL && gf_verdict_of(gf_node_first(exit)) != GF_REFUSES;
}

static bool is_returned(const gf_memo *memo)
{
    const gf_variable *made = gf_variable_of(memo->write.value);
    GF_EACH_NODE (each, gf_function_of(memo->guard)->node) {
        const gf_node *result = each->kind == GF_RETURN ? gf_node_first(each) : NULL;
        if (result && ((made && gf_variable_of(result) == made) ||
                       gf_flows_from(result, memo->store->variable)))
            return true;
    }
    return false;
}

static gf_sharing sharing_of(const gf_node *use)
{
    const gf_variable *variable = use->variable;
    if (variable->storage != GF_LOCAL)
        return gf_sharing_at(use);
    /* An optional cache is more likely one call's scratch space. */
    if (gf_parameter_of(use) && (gf_node_tags(use) & GF_CACHE) &&
        !gf_node_child(variable->definition, GF_AS_VALUE))
        return GF_ON_OBJECT;
    /* A decorator's closure lasts as long as what it decorates. */
    const gf_function *outer = gf_function_of(variable->owner);
    bool decorates =
        outer != gf_function_of(use) && variable->definition == NULL &&
        gf_node_named(gf_node_child(outer->node, GF_AS_ARGUMENT), "f fn func function");
    return decorates ? GF_SHARED : gf_sharing_at(use);
}

/* `hasattr(self, "ready")` reads `self.ready`. */
static bool consults(const gf_node *read, const gf_node *store)
{
    if (read->kind == GF_STRING)
        return read->name == store->name && gf_node_calls(gf_node_parent(read), "getattr hasattr");
    return gf_variable_of(read) == store->variable && gf_reads_at(read) &&
           !strstr(gf_node_text(gf_node_parent(read)), "realloc");
}

static const gf_node *guard_before(const gf_node *work, const gf_node *store)
{
    for (const gf_node *read = gf_function_of(work)->node; read < work; read++) {
        const gf_node *guard = consults(read, store) ? guard_of(read) : NULL;
        if (guard == NULL)
            continue;
        /* To look one entry up and store another is no memo. */
        const gf_node *asked = gf_key_at(read),
                      *stored = work == store ? gf_write_at(store).key : NULL;
        bool other_entry = !gf_node_in_c(store) && gf_node_is(asked, GF_NAME) &&
                           gf_node_is(stored, GF_NAME) && !gf_node_same(asked, stored) &&
                           !gf_flows_from(stored, asked->variable) &&
                           !gf_flows_from(asked, stored->variable);
        if (!other_entry && skips(guard, work))
            return guard;
    }
    return NULL;
}

bool gf_memo_at(const gf_node *use, gf_memo *memo)
{
    if (use->variable == NULL || (use->role != GF_AS_TARGET && use->role != GF_AS_OBJECT &&
                                  use->role != GF_AS_ARGUMENT && !gf_node_binder(use)))
        return false;
    *memo = (gf_memo){.store = use, .write = gf_write_at(use)};
    const gf_node *value = memo->write.value;
    /* A name that a function imports, and then binds again, is the function's own. */
    if (memo->write.whole && use->kind == GF_NAME && !gf_node_in_c(use) &&
        use->variable->module != gf_function_of(use)->module)
        return false;
    if (value == NULL || memo->write.to_field || gf_node_is_empty(value) ||
        value->kind == GF_FALSE ||
        (value->kind == GF_STRING && value->size == 1 &&
         !gf_node_named(value, "1 true yes done")) ||
        memo->write.at->op != GF_OP_NONE || (memo->sharing = sharing_of(use)) == GF_PRIVATE ||
        gf_function_of(use)->variable == NULL)
        return false;
    /* `grown = realloc(store, size)` */
    if (gf_node_in_c(use) && gf_node_mentions(gf_last_value(value), use))
        return false;
    memo->guard = guard_before(use, use);
    /* `if store is None: fill()` */
    GF_EACH_USE (call, memo->guard ? NULL : gf_function_of(use)->calls) {
        const gf_node *guard = gf_node_above(call, GF_IF);
        if (guard && gf_node_statement(call) == call && guard_before(call, use) == guard &&
            (!memo->write.key || !gf_call_argument(call, 0, NULL))) {
            memo->guard = guard;
            memo->write.key = NULL;
        }
    }
    bool by_itself = memo->write.if_absent &&
                     (value->kind != GF_NAME || gf_function_named(value)) &&
                     gf_node_statement(use) != memo->write.at;
    /* `store = store or make()` */
    by_itself |= memo->write.whole && value->kind == GF_OR && gf_node_same(value + 1, use);
    if (memo->guard == NULL && by_itself)
        memo->guard = memo->write.at;
    memo->is_flag = gf_node_is_literal(value) ||
                    (value == memo->write.at && gf_node_named(value, "set")) ||
                    ((gf_node_tags(value) & GF_CAPITALS) && value->kind != GF_CALL &&
                     gf_node_mentions(gf_node_first(memo->guard), value));
    /* `done.add(name)` is a flag for each name. */
    if (gf_node_calls(memo->write.at, "add"))
        memo->write.key = value;
    memo->gives_value = memo->guard && !memo->is_flag && memo->write.key != value &&
                        (by_itself || (gf_node_tags(use) & GF_CACHE) || is_returned(memo));
    return memo->guard != NULL;
}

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
            !(tags & GF_NOISE))
            tags |= GF_SCOPE;
        if (origin->kind == GF_FIELD && gf_is_callers_list(origin))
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
