#include "scan/facts/memo.h"

#include <string.h>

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
    /* C's 0 is a refusal only in a check. */
    return guard < store && exit != NULL &&
           (gf_verdict_of(gf_node_first(exit)) != GF_REFUSES ||
            (gf_node_in_c(exit) && gf_node_is_empty(exit + 1) &&
             !gf_decides(gf_function_of(exit)->node)));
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
