#include "scan/facts/gate.h"

#include <string.h>

#include "scan/facts/assume.h"

enum { MAX_BRANCH_NODES = 60, MAX_HELPERS = 2, MAX_FUNCTION_NODES = 400 };

/* A variable that is called "block" or "hidden" refuses nothing. */
static bool is_refusal(const gf_node *node)
{
    const char *text = gf_node_text(node);
    if (node->kind == GF_NUMBER)
        return gf_node_parent(node)->kind != GF_BINARY &&
               gf_node_named(node, "401 403 4401 4403 1008");
    bool constant = node->kind == GF_STRING || node->kind == GF_CALL || node->kind == GF_JUMP ||
                    (*text >= 'A' && *text <= 'Z');
    return constant && (gf_node_tags(node) & (GF_DENY | GF_WITHHELD)) == GF_DENY;
}

bool gf_turns_away(const gf_node *branch)
{
    GF_EACH_NODE (each, gf_exit_of(branch) && branch->size < MAX_BRANCH_NODES ? branch : NULL)
        if (is_refusal(each))
            return true;
    return false;
}

/* Whether every answer is a yes or a no, or the reason for a no. */
static bool answers_briefly(const gf_function *function, bool with_reasons)
{
    if (function->node->size > MAX_FUNCTION_NODES)
        return false;
    bool answers = false;
    GF_EACH_NODE (each, function->node) {
        const gf_node *value = each->kind == GF_RETURN ? gf_node_first(each) : NULL;
        /* What changes an object reports whether it did so. */
        if (each->kind == GF_FIELD && each->role == GF_AS_TARGET &&
            gf_node_parent(each)->kind == GF_ASSIGN)
            return false;
        if (value == NULL || value->kind == GF_NONE)
            continue;
        if (value->kind == GF_COLLECTION || value->kind == GF_COMPREHENSION ||
            (value->kind == GF_STRING && !with_reasons))
            return false;
        const gf_node *made = gf_last_value(value) ? gf_last_value(value) : value;
        answers |= gf_known_literal(made).kind == GF_A_NUMBER || made->kind == GF_STRING ||
                   (made->kind == GF_CHOICE && gf_node_find(made, GF_TRUE)) ||
                   (made->kind >= GF_NOT && made->kind <= GF_BINARY) ||
                   gf_node_calls(made, "any all bool startswith endswith");
    }
    return answers;
}

static void mark(const gf_node *test, bool refuses_if_true, unsigned helpers);

static void mark_callee(gf_function *callee, bool refuses_if_true, unsigned helpers)
{
    if (callee == NULL || callee->gate != GF_NO_GATE || !answers_briefly(callee, refuses_if_true))
        return;
    callee->gate = refuses_if_true ? GF_TRUE_REFUSES : GF_TRUE_ALLOWS;
    GF_EACH_NODE (each, helpers < MAX_HELPERS ? callee->node : NULL)
        if (each->kind == GF_RETURN && gf_node_is(gf_node_first(each), GF_CALL))
            mark(each + 1, refuses_if_true, helpers + 1);
}

static void mark(const gf_node *test, bool refuses_if_true, unsigned helpers)
{
    const gf_node *first = gf_node_first(test), *second = gf_node_second(test);
    if (gf_node_is(test, GF_NOT)) {
        mark(first, !refuses_if_true, helpers);
    } else if (gf_node_is(test, GF_AND) || gf_node_is(test, GF_OR)) {
        /* What is true beside another reason to refuse only says when that reason applies. */
        bool alone = (test->kind == GF_OR) == refuses_if_true;
        GF_EACH_CHILD (operand, test)
            if (alone || (operand->kind == GF_NOT) == refuses_if_true)
                mark(operand, refuses_if_true, helpers);
    } else if (gf_node_is(test, GF_BINARY) &&
               (test->op == GF_OP_EQUAL || test->op == GF_OP_UNEQUAL)) {
        gf_known known = gf_known_literal(second);
        if (known.kind != GF_ANYTHING && (known.number == 0 || known.number == 1))
            mark(first, refuses_if_true == ((test->op == GF_OP_EQUAL) == known.number), helpers);
    } else if (gf_node_is(test, GF_NAME) && gf_node_is(gf_last_value(test), GF_CALL)) {
        if (gf_node_second(gf_last_value(test)))
            mark_callee(gf_last_value(test)->function, refuses_if_true, helpers);
    } else if (gf_node_is(test, GF_CALL) && second != NULL) {
        ((gf_node *)test)->flags |= GF_GATES;
        mark_callee(test->function, refuses_if_true, helpers);
    }
}

/* Words alone may only tell of a refusal that was made elsewhere. */
static bool is_stern(const gf_node *branch)
{
    GF_EACH_NODE (each, branch)
        if (each->kind == GF_RAISE || (each->kind != GF_STRING && is_refusal(each)))
            return true;
    return false;
}

/* `why = veto(call)`, then `if why: return error(why)` */
static void mark_objector(const gf_node *test, const gf_node *body)
{
    const gf_node *call = gf_last_value(test->op == GF_OP_UNEQUAL ? ++test : test);
    if (!gf_node_is(call, GF_CALL) || !call->function || !gf_node_mentions(gf_exit_of(body), test))
        return;
    GF_EACH_NODE (each, call->function->node)
        if (each->kind == GF_RETURN && gf_node_is(gf_node_first(each), GF_STRING) &&
            is_refusal(each + 1))
            mark_callee(call->function, true, MAX_HELPERS);
}

static bool ends_in_membership(const gf_function *function)
{
    const gf_node *exit = function ? gf_exit_of(gf_node_child(function->node, GF_AS_BODY)) : NULL;
    GF_EACH_NODE (each, exit)
        if (each->op == GF_OP_IN)
            return true;
    return false;
}

/* `if not lookup(user, thing): raise`, whatever is raised or returned. */
static bool stops_a_caller(const gf_node *test, const gf_node *body)
{
    const gf_node *call = test->kind == GF_NOT ? gf_node_first(test) : NULL,
                  *exit = gf_exit_of(body);
    if (!gf_node_is(call, GF_CALL) || exit == NULL || exit->kind == GF_JUMP)
        return false;
    /* So it is if a dispatcher will not run a name. */
    if (exit->kind == GF_RAISE && !gf_node_named(gf_node_first(exit), "ValueError TypeError") &&
        (gf_node_tags(gf_function_of(call)->node) & GF_DISPATCH) &&
        ends_in_membership(call->function) &&
        (gf_node_tags(gf_node_second(call)) & (GF_TOOL | GF_LABEL)))
        return true;
    if (!gf_call_argument(call, 1, NULL) && !(gf_node_tags(call) & GF_ASK))
        return false;
    GF_EACH_CHILD (argument, call)
        if (argument->role == GF_AS_ARGUMENT && (gf_node_all_tags(argument) & GF_SESSION) &&
            (exit->kind == GF_RAISE || gf_node_in_c(exit) ||
             ((gf_node_all_tags(exit) & GF_ERROR) && !strstr(gf_node_text(argument), "session"))))
            return true;
    return false;
}

/* A function that does nothing but raise, unless one argument is in a list that another has. */
static void mark_enforcer(const gf_node *decision, const gf_node *test, const gf_node *body)
{
    const gf_node *function = gf_node_parent(gf_node_parent(decision));
    if (!gf_node_is(function, GF_FUNCTION) || function->size > MAX_BRANCH_NODES ||
        gf_node_next(decision) || !gf_node_is(gf_exit_of(body), GF_RAISE))
        return;
    const gf_node *list = test->op == GF_OP_NOT_IN ? gf_node_second(test) : NULL;
    bool asks_who = false;
    GF_EACH_NODE (each, test->op == GF_OP_UNEQUAL || list ? test : NULL)
        asks_who |= (gf_node_tags(gf_parameter_of(each)) & GF_SESSION) != 0;
    if (asks_who || gf_turns_away(body) ||
        (gf_node_is(list, GF_FIELD) && gf_parameter_of(gf_node_root(list)) &&
         gf_parameter_of(gf_node_root(test + 1))))
        function->function->gate = GF_RAISES;
}

static void mark_decision(const gf_node *decision)
{
    const gf_node *test = gf_node_child(decision, GF_AS_TEST);
    const gf_node *body = gf_node_child(decision, GF_AS_BODY);
    const gf_node *other = gf_node_child(decision, GF_AS_ELSE);
    if (test == NULL || (other == NULL && gf_exit_of(body) == NULL))
        return;
    other = other ? other : gf_node_next(decision);
    mark_enforcer(decision, test, body);
    bool refuses = gf_turns_away(body) || stops_a_caller(test, body);
    if (refuses == gf_turns_away(other))
        mark_objector(test, body);
    else if (refuses ? test->kind == GF_NOT || is_stern(body)
                     : other->kind != GF_IF && is_stern(other))
        mark(test, refuses, 0);
}

void gf_project_find_gates(gf_project *project)
{
    for (size_t i = 0; i < project->modules.count; i++)
        GF_EACH_NODE (each, project->modules.items[i]->syntax.nodes)
            if (each->kind == GF_IF)
                mark_decision(each);
}
