/* missing-restore: pairs a swap of scoped state with the statement that undoes it, and looks for a
 * way out between the two. */
#include <string.h>

#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/opposite.h"
#include "scan/facts/state.h"
#include "scan/rules/rules.h"

#define IDENTITY_SETTERS "seteuid setegid setreuid setregid setresuid setresgid setfsuid setfsgid"
#define PROCESS_SETTERS "chdir fchdir setenv putenv unsetenv " IDENTITY_SETTERS

/* One change of some state: an assignment, or a call of a setter. */
typedef struct change {
    const gf_node *at;
    const gf_node *state; /* what is assigned, the receiver of `set`, or the setter's name */
    const gf_node *value; /* NULL when the state is cleared */
} change;

static change change_at(const gf_node *node)
{
    if (node->kind == GF_CALL && node->role == GF_AS_ARGUMENT)
        return (change){0};
    if (gf_node_calls(node, "setattr") && gf_call_argument(node, 2, NULL))
        return (change){node, gf_call_argument(node, 1, NULL), gf_call_argument(node, 2, NULL)};
    if (gf_node_calls(node, "update") && gf_is_environment(gf_call_receiver(node)))
        return (change){node, gf_call_receiver(node), gf_node_second(node)};
    if (node->kind == GF_ASSIGN) {
        const gf_node *target = gf_node_child(node, GF_AS_TARGET);
        /* `old, state.user = state.user, new` */
        GF_EACH_CHILD (part, gf_node_is(target, GF_COLLECTION) ? target : NULL)
            target = part;
        const gf_variable *variable = gf_variable_of(target);
        bool local = gf_node_is(target, GF_NAME) && (!variable || variable->storage == GF_LOCAL);
        return local || target == NULL ? (change){0} : (change){node, target, gf_value_for(target)};
    }
    if (node->kind == GF_DELETE && node->size > 1)
        return (change){node, node + 1, NULL};
    if (node->kind != GF_CALL ||
        !((gf_node_tags(node) & (GF_ENTER | GF_RESTORE | GF_OVERRIDE)) ||
          gf_node_named(node, PROCESS_SETTERS " append") || gf_has_opposite(node)))
        return (change){0};
    const gf_node *last = NULL, *receiver = gf_call_receiver(node);
    for (unsigned i = 0; i < 2 && gf_call_argument(node, i, NULL); i++)
        last = gf_call_argument(node, i, NULL);
    return (change){node,
                    receiver && gf_node_named(node, "set reset pop push append clear") ? receiver
                                                                                       : node + 1,
                    last};
}

/* `set_user` and `clear_user` change the same thing. */
static bool same_noun(const gf_node *left, const gf_node *right)
{
    const char *one = gf_node_text(left), *other = gf_node_text(right);
    one = strchr(one + strspn(one, "_"), '_');
    other = strchr(other + strspn(other, "_"), '_');
    return left->role == GF_AS_CALLEE && right->role == GF_AS_CALLEE &&
           ((one && other && (strcmp(one, other) == 0 || strcmp(strrchr(one, '_'), other) == 0)) ||
            (gf_node_named(left, "setenv unsetenv") && gf_node_named(right, "setenv unsetenv")));
}

static bool same_state(const change *left, const change *right)
{
    if (left->at == NULL || right->at == NULL)
        return false;
    if (gf_are_opposites(left->at, right->at))
        return true;
    /* `table[key] = ...` and `table.pop(key)` */
    if (left->state->kind == GF_INDEX && gf_node_calls(right->at, "pop"))
        return gf_node_same(left->state + 1, right->state) &&
               gf_node_same(gf_node_second(left->state), gf_node_second(right->at));
    /* `db.set_tenant(tenant)` and `db.use_default_schema()` */
    if (gf_call_receiver(left->at) &&
        gf_node_same(gf_call_receiver(left->at), gf_call_receiver(right->at)) &&
        (gf_node_tags(left->at) & GF_SCOPE) && right->value == NULL &&
        (gf_node_tags(right->at) & GF_DEFAULT))
        return true;
    return gf_node_same(left->state, right->state) || same_noun(left->state, right->state);
}

/* `set_schema("public")` */
static bool returns_to_default(const change *undo)
{
    return undo->at->kind == GF_CALL && (gf_node_tags(undo->value) & GF_DEFAULT);
}

/* `caps |= ADMIN` and `caps &= ~ADMIN`, or `enforcing = False` and `enforcing = True` */
static bool lifts_and_lowers(const change *swap, const change *undo)
{
    gf_tags tags = gf_node_tags(swap->state);
    if (swap->at->kind != GF_ASSIGN || !gf_node_same(swap->state, undo->state))
        return false;
    if (swap->at->op == GF_OP_PLUS)
        return (undo->at->op == GF_OP_INTERSECT || undo->at->op == GF_OP_MINUS) &&
               gf_node_mentions(undo->value, swap->value) &&
               gf_tags_name_grant(tags | gf_node_tags(swap->value));
    return gf_node_is(swap->value, GF_FALSE) && gf_node_is(undo->value, GF_TRUE) &&
           ((tags | gf_node_all_tags(swap->state)) & GF_AUTH) && !(tags & GF_ADMITTED);
}

/* Whether `undo` puts back what was there before `swap`, or clears it. */
static bool undoes(const change *undo, const change *swap)
{
    const gf_node *saved = gf_last_value(undo->value);
    bool restoring = undo->at->kind == GF_CALL && (gf_node_tags(undo->at) & GF_RESTORE);
    if (gf_are_opposites(swap->at, undo->at) || lifts_and_lowers(swap, undo))
        return true;
    /* To root and back, or from root and back. */
    if (gf_node_calls(swap->at, IDENTITY_SETTERS) && gf_node_in_c(swap->at) &&
        gf_node_same(swap->state, undo->state) &&
        gf_node_is_empty(swap->value) != gf_node_is_empty(undo->value))
        return true;
    if (undo->at->kind == GF_ASSIGN && undo->at->op != GF_OP_NONE)
        return false;
    if (saved == swap->at)
        return restoring || same_state(swap, undo);
    bool bare = swap->at->kind == GF_CALL && swap->state->role == GF_AS_CALLEE && restoring;
    if (gf_node_calls(swap->at, "append") &&
        !(gf_node_calls(undo->at, "pop") && undo->value == NULL))
        return false;
    if (!same_state(swap, undo) || (swap->value == NULL && !bare) ||
        gf_node_is_empty(swap->value) || gf_node_is(swap->value, GF_FALSE) ||
        gf_node_same(swap->value, undo->value) ||
        (swap->at->kind == GF_CALL && (gf_node_tags(swap->at) & GF_RESTORE)))
        return false;
    if (restoring || undo->value == NULL || undo->value->kind == GF_NONE ||
        undo->value->kind == GF_FALSE || returns_to_default(undo))
        return true;
    if (saved == NULL || saved >= gf_node_end(swap->at))
        return gf_node_in_c(undo->at) && (gf_node_tags(undo->value) & GF_SAVED);
    GF_EACH_NODE (each, saved)
        if (gf_node_same(each, swap->state) ||
            (swap->state->kind == GF_STRING && each->name == swap->state->name))
            return true;
    /* `before = current()`, where that reads what is swapped */
    GF_EACH_NODE (each, saved->kind == GF_CALL && saved->function ? saved->function->node : NULL)
        if (gf_node_same(each, swap->state))
            return true;
    return (gf_node_tags(undo->value) & GF_SAVED) ||
           (undo->at->kind == GF_CALL && saved->kind == GF_CALL && saved->size <= 4 &&
            !gf_call_argument(undo->at, 1, NULL)) ||
           (swap->state->kind == GF_INDEX &&
            gf_node_same(gf_call_receiver(saved), swap->state + 1));
}

static bool is_scoped(const change *swap, const change *undo)
{
    gf_tags tags = gf_node_tags(swap->state) | gf_label_tags(swap->state);
    const gf_node *holder = swap->state->kind == GF_INDEX ? swap->state + 1 : swap->state;
    bool saves = gf_last_value(undo->value) != NULL;
    /* An entry under a call's own id is left over at worst: no other call reads it. */
    if ((tags & (GF_NOISE | GF_COUNTED)) ||
        (holder != swap->state && !gf_node_is_literal(gf_node_second(swap->state)) &&
         (gf_node_tags(gf_node_second(swap->state)) & (GF_REQUEST | GF_SESSION)) == GF_REQUEST))
        return false;
    if (gf_is_context_variable(gf_variable_of(holder)) || gf_are_opposites(swap->at, undo->at) ||
        lifts_and_lowers(swap, undo) || (saves && gf_is_per_thread(gf_variable_of(holder))) ||
        gf_node_named(swap->at, IDENTITY_SETTERS))
        return true;
    bool named =
        (tags & (GF_CALLER | GF_OVERRIDE)) || gf_tags_name_grant(tags) || (tags & GF_AUTH) ||
        (saves && (tags & GF_TOOL) && (tags & GF_PLURAL) && holder == swap->state) ||
        ((tags & GF_CURRENT) && (tags & (GF_REQUEST | GF_CONTEXT)) && holder == swap->state);
    if (gf_node_named(holder, "environ") || gf_node_named(swap->at, PROCESS_SETTERS) ||
        gf_is_per_thread(gf_variable_of(holder)))
        return named || (gf_flow_tags(swap->value) & (GF_CALLER | GF_REQUEST)) ||
               gf_carried_in(swap->value, GF_CARRIER);
    if (saves && gf_variable_of(holder) && gf_sharing_at(holder) == GF_SHARED &&
        (gf_carried_in(swap->value, GF_CARRIER) ||
         (gf_parameter_of(swap->value) && gf_node_find(gf_function_of(holder)->node, GF_YIELD))))
        return true;
    /* `headers["X-Act-As"] = user.name`, on an object that outlives the call */
    if (holder != swap->state && gf_node_is(gf_node_second(swap->state), GF_STRING) &&
        holder->kind == GF_FIELD && gf_node_is_self(gf_node_root(holder)) &&
        gf_carried_in(swap->value, GF_CALLER))
        return true;
    if (!named && returns_to_default(undo))
        return (gf_node_all_tags(swap->value) & (GF_SESSION | GF_SCOPE)) != 0;
    if (!named)
        return saves &&
               ((gf_label_tags(swap->value) &
                 (GF_SESSION | GF_SCOPE | GF_GRANT | GF_AUTH | GF_OVERRIDE)) ||
                (holder == swap->state && gf_carried_in(swap->value, GF_SESSION | GF_SCOPE)));
    return saves || swap->at->kind == GF_CALL || gf_sharing_at(holder) == GF_SHARED ||
           (tags & GF_CURRENT) ||
           (((tags & (GF_OVERRIDE | GF_AUTH)) ||
             ((tags & GF_ALLOW) && (tags & (GF_WIDE | GF_TOOL)))) &&
            !gf_node_is(swap->value, GF_COLLECTION));
}

static bool is_undone_in(const gf_node *code, const change *swap, const change *undo)
{
    GF_EACH_NODE (each, code) {
        change other = change_at(each);
        if (each != swap->at && (same_state(swap, &other) || same_state(undo, &other)))
            return true;
    }
    return false;
}

static bool catches_all(const gf_node *handler)
{
    const gf_node *types = gf_node_child(handler, GF_AS_VALUE);
    return !types || gf_node_named(gf_node_find(types, GF_NAME), "Exception BaseException");
}

/* Whether a `try` around `node` undoes the swap, or keeps an error from leaving before that. */
static bool is_covered(const gf_node *node, const change *swap, const change *undo)
{
    for (const gf_node *attempt = node; (attempt = gf_node_above(attempt, GF_TRY)) != NULL;) {
        if (is_undone_in(gf_node_child(attempt, GF_AS_FINALLY), swap, undo))
            return true;
        GF_EACH_CHILD (handler, node->kind == GF_RETURN ? NULL : attempt)
            if (handler->kind == GF_CATCH && catches_all(handler) &&
                (is_undone_in(handler, swap, undo) ||
                 (!gf_node_within(undo->at, attempt) &&
                  !gf_exit_of(gf_node_child(handler, GF_AS_BODY)))))
                return true;
    }
    return false;
}

static bool can_raise(const gf_node *node)
{
    const gf_node *root = gf_node_root(node);
    if (node->kind != GF_CALL)
        return node->kind == GF_YIELD || node->kind == GF_RAISE;
    if (((gf_node_tags(node) | gf_node_tags(root)) & GF_NOISE) || change_at(node).at)
        return false;
    /* A `get` that is awaited, or has options, goes over the network. */
    if (gf_node_named(node, "get") &&
        ((node->flags & GF_AWAITED) || gf_node_find(node, GF_KEYWORD)))
        return true;
    /* A builtin has no variable. */
    return gf_variable_of(root) &&
           !gf_node_named(node, "get append add items keys values join strip");
}

static bool leaves_early(const gf_node *exit, const change *swap, const change *undo)
{
    bool jumps_past = false;
    for (const gf_node *each = undo->at;
         exit->kind == GF_JUMP && each < gf_node_end(gf_function_of(exit)->node); each++)
        jumps_past |=
            each->kind == GF_ANCHOR && each->name == exit->name && !is_undone_in(each, swap, undo);
    if (exit->kind != GF_RETURN && !jumps_past)
        return false;
    for (const gf_node *each = gf_node_parent(exit); each < exit; each++)
        if (each > swap->at && each->size > 1 &&
            is_undone_in(each->kind == GF_IF ? NULL : each, swap, undo))
            return false;
    return true;
}

static const gf_node *way_out(const change *swap, const change *undo)
{
    const gf_node *last = gf_node_statement(undo->at);
    bool in_c = gf_node_in_c(last);
    /* This passes over `if (swap() != 0) return`, where nothing was swapped. */
    for (const gf_node *each = gf_node_end(gf_node_statement(swap->at)); each < last; each++) {
        if (each->kind == GF_FUNCTION || each->kind == GF_LAMBDA)
            each += each->size - 1;
        else if ((leaves_early(each, swap, undo) || (!in_c && can_raise(each))) &&
                 !is_covered(each, swap, undo))
            return each;
    }
    return NULL;
}

/* A `return` between the swap and the `try` whose `finally` undoes it. */
static const gf_node *way_around(const gf_node *attempt, const change *swap, const change *undo)
{
    const gf_node *statement = gf_node_statement(swap->at);
    for (const gf_node *each = gf_node_end(statement);
         each < attempt && gf_node_parent(statement) == gf_node_parent(attempt); each++) {
        if (each->kind == GF_FUNCTION || each->kind == GF_LAMBDA)
            each += each->size - 1;
        else if (leaves_early(each, swap, undo) && !is_covered(each, swap, undo) &&
                 !gf_node_mentions(gf_node_first(gf_node_above(each, GF_IF)), undo->value))
            return each;
    }
    return NULL;
}

static bool is_on_error_path(const gf_node *node)
{
    for (; node->kind != GF_FUNCTION && node->kind != GF_MODULE; node = gf_node_parent(node))
        if (node->kind == GF_CATCH || node->role == GF_AS_FINALLY)
            return true;
    return false;
}

/* The nearest earlier change that `undo` undoes, and that is on every path to it. */
static change find_swap(const change *undo)
{
    const gf_node *function = gf_function_of(undo->at)->node;
    for (const gf_node *each = gf_node_statement(undo->at) - 1; each > function; each--) {
        change swap = change_at(each);
        if (swap.at == NULL || gf_function_of(each)->node != function || !undoes(undo, &swap))
            continue;
        const gf_node *branch = gf_node_above(each, GF_IF);
        bool other_arm = gf_node_within(undo->at, gf_node_child(branch, GF_AS_ELSE)) &&
                         !gf_node_within(each, gf_node_child(branch, GF_AS_ELSE));
        if (!other_arm && !is_on_error_path(each) &&
            (gf_node_within(undo->at, gf_node_parent(gf_node_statement(each))) ||
             gf_last_value(undo->value) != NULL))
            return swap;
    }
    return (change){0};
}

/* The change is meant to stay, and is taken back only if a call after it reports failure. */
static bool is_rollback(const change *swap, const change *undo)
{
    const gf_node *branch = gf_node_above(undo->at, GF_IF), *test = gf_node_first(branch);
    const gf_node *subject = gf_node_is(test, GF_NOT) ? test + 1 : test;
    const gf_node *result = gf_last_value(subject) ? gf_last_value(subject) : subject;
    return branch > swap->at && gf_node_is(result, GF_CALL) && result > swap->at &&
           !gf_node_named(result, "getattr hasattr");
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    change undo = change_at(node);
    bool may_undo =
        undo.at &&
        (node->op == GF_OP_NONE
             ? undo.value == NULL || undo.value->size == 1 || node->kind == GF_CALL
             : node->op == GF_OP_INTERSECT || node->op == GF_OP_MINUS) &&
        (node->role != GF_AS_VALUE || gf_node_in_c(node) || gf_node_named(node, "pop")) &&
        node->role != GF_AS_ARGUMENT;
    if (!may_undo || gf_function_of(node)->variable == NULL)
        return;
    const gf_node *cleanup = gf_node_parent(gf_node_statement(node));
    const gf_node *attempt = cleanup->role == GF_AS_FINALLY ? gf_node_parent(cleanup) : NULL;
    if (is_on_error_path(attempt ? attempt : node))
        return;
    change swap = find_swap(&undo);
    if (swap.at == NULL || !is_scoped(&swap, &undo) || is_rollback(&swap, &undo) ||
        gf_runs_at_startup(gf_function_of(node)))
        return;
    const gf_node *exit = attempt ? way_around(attempt, &swap, &undo) : way_out(&swap, &undo);
    if (exit == NULL)
        return;
    bool exact = gf_last_value(undo.value) != NULL;
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){exact ? GF_CERTAIN : GF_LIKELY, swap.at, swap.state, swap.at},
        "the change %s `%s` is not undone when %s",
        swap.state->role == GF_AS_CALLEE ? "made by" : "to", gf_spelled(suspects, swap.state),
        exit->kind == GF_RETURN || exit->kind == GF_JUMP ? "the function leaves early"
                                                         : "the work after it raises");
    gf_relate(finding, exit, "it can leave here");
    gf_relate(finding, node, "undone only here");
}

const gf_static_rule gf_rule_restore = {
    "missing-restore", GF_KIND(GF_ASSIGN) | GF_KIND(GF_CALL) | GF_KIND(GF_DELETE), check};
