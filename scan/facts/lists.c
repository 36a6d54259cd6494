#include "scan/facts/lists.h"

#include "scan/facts/caller.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"

bool gf_list_stands_for(const gf_node *node, const gf_node *grant)
{
    node = gf_unwrap(node);
    grant = gf_unwrap(grant);
    return node &&
           (gf_node_same(node, grant) || gf_node_same(node, gf_unwrap(gf_last_value(grant))) ||
            (gf_last_value(node) && gf_flows_from(node, gf_variable_of(grant))));
}

const gf_node *gf_list_membership_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code)
        if ((each->op == GF_OP_IN || each->op == GF_OP_NOT_IN) && gf_container_of(each) &&
            each[1].kind != GF_STRING && gf_list_stands_for(gf_container_of(each), grant))
            return each;
    return NULL;
}

bool gf_list_is_iterated(const gf_node *code, const gf_node *list)
{
    GF_EACH_NODE (each, code)
        if ((each->role == GF_AS_VALUE && gf_node_parent(each)->kind == GF_LOOP) ||
            gf_node_calls(gf_node_parent(each), "join set frozenset list tuple"))
            if (gf_node_same(gf_unwrap(each), gf_unwrap(list)))
                return true;
    return false;
}

bool gf_list_is_compared(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        bool by_method = gf_node_calls(each, "issubset issuperset isdisjoint intersection");
        if (by_method || each->op == GF_OP_AT_MOST || each->op == GF_OP_AT_LEAST ||
            each->op == GF_OP_INTERSECT)
            if (gf_list_stands_for(by_method ? gf_call_receiver(each) : gf_node_first(each),
                                   grant) ||
                gf_list_stands_for(gf_node_second(each), grant))
                return true;
    }
    return false;
}

/* Whether a walk over `list` says yes at a member that matches. */
static bool admits_by_search(const gf_node *function, const gf_node *list)
{
    GF_EACH_NODE (loop, function) {
        if (loop->kind != GF_LOOP ||
            !gf_node_same(gf_unwrap(gf_node_child(loop, GF_AS_VALUE)), gf_unwrap(list)))
            continue;
        const gf_node *any = gf_node_parent(gf_node_parent(loop));
        if (gf_node_calls(any, "any"))
            return gf_verdict_when(any) == GF_ALLOWS;
        const gf_node *found = gf_node_second(gf_node_find(loop, GF_IF));
        const gf_node *flag = gf_node_first(gf_node_find(found, GF_ASSIGN));
        if (gf_verdict_at_exit(found) == GF_ALLOWS || gf_sets_answer_to_yes(flag))
            return true;
    }
    return false;
}

/* `return bool(list & held)` */
static bool is_met(const gf_node *function, const gf_node *list)
{
    GF_EACH_NODE (each, function)
        if (each->op == GF_OP_INTERSECT && gf_list_is_compared(each, list))
            return gf_verdict_when(each) == GF_ALLOWS;
    return false;
}

static bool is_limit(const gf_node *node)
{
    gf_tags tags = gf_label_tags(node);
    return gf_is_grant(node) || gf_list_names_tools(node) ||
           ((tags & GF_WIDE) && (tags & (GF_TOOL | GF_CAPITALS)));
}

/* Whatever it is called, a list that is intersected with a grant, or picks among tools, is one. */
static bool narrows_a_limit(const gf_node *list)
{
    const gf_variable *variable = gf_variable_of(list);
    GF_EACH_USE (use, variable && variable->storage == GF_LOCAL ? variable->uses : NULL) {
        const gf_node *own =
            gf_node_calls(gf_node_parent(use), "set frozenset") ? gf_node_parent(use) : use;
        const gf_node *meeting = gf_node_parent(own), *other = NULL;
        if (meeting->kind == GF_BINARY && meeting->op == GF_OP_INTERSECT && !gf_decision_of(own))
            other = own == meeting + 1 ? gf_node_next(own) : meeting + 1;
        else if (gf_node_calls(meeting, "intersection"))
            other = gf_call_receiver(meeting);
        else if (gf_container_of(meeting) == own && meeting->op == GF_OP_IN &&
                 gf_node_parent(meeting)->kind == GF_COMPREHENSION &&
                 !gf_node_is_literal(meeting + 1))
            other = gf_node_child(gf_node_find(gf_node_parent(meeting), GF_LOOP), GF_AS_VALUE);
        if (other != NULL && is_limit(other))
            return true;
    }
    return false;
}

/* A list that is a caller's own, or in which a caller is looked for. */
static bool is_searched_for_caller(const gf_node *list)
{
    if (!(gf_label_tags(list) & GF_PLURAL) && !gf_parameter_of(list))
        return false;
    bool own = gf_is_callers_list(list);
    if (!own && !(gf_label_tags(list) & GF_PLURAL))
        return false;
    const gf_node *function = gf_function_of(list)->node;
    const gf_node *test = gf_list_membership_in(function, list);
    if (test == NULL || own)
        return own && (test == NULL || gf_verdict_when(test) != GF_REFUSES);
    const gf_node *exit = gf_exit_of(gf_node_child(gf_decision_of(test), GF_AS_BODY));
    bool stops = test->op == GF_OP_NOT_IN && gf_is_affirmed(test) && exit && exit->kind != GF_JUMP;
    return (gf_node_all_tags(test + 1) & GF_SESSION) &&
           (stops || ((gf_label_tags(list) & GF_SESSION) && !gf_parameter_of(list) &&
                      gf_verdict_when(test) == GF_ALLOWS));
}

/* Whatever it is called, a list is a grant if a permission check admits only its members. */
static bool acts_as_grant(const gf_node *list)
{
    const gf_node *function = gf_function_of(list)->node;
    if ((gf_label_tags(list) & GF_DENY) || gf_variable_of(gf_node_root(list)) == NULL ||
        !(gf_is_check(function) || (gf_label_tags(list) & GF_PLURAL)))
        return false;
    const gf_node *test = gf_list_membership_in(function, list);
    if (test == NULL)
        return (gf_is_check(function) || (gf_node_tags(function) & GF_VERIFY)) &&
               gf_decides(function) && (admits_by_search(function, list) || is_met(function, list));
    return gf_verdict_when(test) == GF_ALLOWS &&
           (gf_is_check(function) ||
            (gf_node_is(gf_decision_of(test), GF_IF) &&
             gf_speaks_of_refusal(gf_exit_of(gf_node_second(gf_decision_of(test))))));
}

bool gf_list_is_cut_from(const gf_node *list, const gf_node *whole)
{
    const gf_node *made = gf_unwrap(gf_last_value(list) ? gf_last_value(list) : list);
    const gf_node *left = gf_node_first(made), *right = gf_node_second(made);
    const gf_node *test = gf_node_child(made, GF_AS_TEST);
    if (gf_node_is(made, GF_COMPREHENSION) && test) {
        left = gf_node_child(gf_node_find(made, GF_LOOP), GF_AS_VALUE);
        right = test->op == GF_OP_IN ? gf_container_of(test) : left;
    } else if (gf_node_calls(made, "intersection")) {
        left = gf_call_receiver(made);
    } else if (!gf_node_is(made, GF_BINARY) || made->op != GF_OP_INTERSECT) {
        return false;
    }
    return gf_node_same(gf_unwrap(left), gf_unwrap(whole)) ||
           gf_node_same(gf_unwrap(right), gf_unwrap(whole));
}

bool gf_list_names_tools(const gf_node *node)
{
    gf_tags tags = gf_label_tags(node);
    return (tags & GF_TOOL) && (tags & GF_PLURAL) && !(tags & (GF_DENY | GF_DEMAND | GF_COUNTED));
}

/* Tools that a caller asks for, or that are picked by name: a grant with no word to say so. */
static bool is_choice_of_tools(const gf_node *node)
{
    const gf_node *made = gf_last_value(node), *function = gf_function_of(node)->node;
    if (made && gf_list_names_tools(made) && gf_node_calls(gf_unwrap(made), "get getattr"))
        return true;
    if (gf_node_is(made, GF_COMPREHENSION)) {
        const gf_node *test = gf_node_child(made, GF_AS_TEST);
        return gf_container_of(test) && test->op == GF_OP_IN &&
               !gf_node_find(gf_container_of(test), GF_STRING) &&
               gf_list_names_tools(gf_node_child(gf_node_find(made, GF_LOOP), GF_AS_VALUE));
    }
    if (gf_parameter_behind(node) == NULL && !gf_node_is_self(gf_node_root(node)))
        return false;
    gf_tags tags = gf_label_tags(node);
    if (gf_list_names_tools(node))
        return true;
    const gf_node *test = (tags & (GF_SELECT | GF_LABEL)) && !(tags & (GF_DENY | GF_SESSION))
                              ? gf_list_membership_in(function, node)
                              : NULL;
    const gf_node *loop = gf_node_above(test, GF_COMPREHENSION)
                              ? gf_node_above(test, GF_COMPREHENSION)
                              : gf_node_above(test, GF_LOOP);
    return loop && (gf_node_all_tags(tags & GF_SELECT ? function : loop) & GF_TOOL) &&
           (gf_node_tags(test + 1) & (GF_LABEL | GF_TOOL));
}

static const gf_node *limit_of(const gf_node *node)
{
    const gf_node *made = gf_unwrap(gf_last_value(node)), *test = gf_node_child(made, GF_AS_TEST);
    const gf_node *limit =
        gf_node_is(made, GF_COMPREHENSION) && test && test->op == GF_OP_IN ? gf_container_of(test)
        : gf_node_is(made, GF_BINARY) && made->op == GF_OP_INTERSECT       ? gf_node_second(made)
                                                                           : NULL;
    return gf_unwrap(limit);
}

/* `[name for name in asked if name in parent.kit]` */
static bool is_cut_to_given_list(const gf_node *node)
{
    const gf_node *limit = limit_of(node);
    return gf_node_is(limit, GF_FIELD) && gf_parameter_of(limit + 1);
}

bool gf_list_is_narrowed(const gf_node *node)
{
    const gf_node *limit = limit_of(node);
    return gf_is_grant(limit) ||
           (gf_node_is(limit, GF_FIELD) && (gf_node_tags(limit) & GF_PLURAL) &&
            ((gf_node_tags(limit + 1) & GF_CALLER) || gf_list_names_tools(limit)));
}

/* `for layer in (agent.tools, channel.tools)` */
static bool is_one_of_limits(const gf_node *node)
{
    const gf_variable *variable = node->kind == GF_NAME ? node->variable : NULL;
    const gf_node *loop = variable && variable->uses ? gf_node_binder(variable->uses) : NULL;
    const gf_node *layers = gf_node_is(loop, GF_LOOP) ? gf_node_child(loop, GF_AS_VALUE) : NULL;
    return gf_node_is(layers, GF_COLLECTION) &&
           (gf_label_tags(gf_node_first(layers)) & GF_PLURAL) && !gf_node_is_literal(layers + 1) &&
           is_limit(layers + 1);
}

static bool is_python_list(const gf_node *node)
{
    gf_tags tags = gf_label_tags(node);
    const gf_variable *variable = gf_variable_of(node);
    if ((tags & (GF_ASK | GF_DEMAND)) || (gf_node_is(node, GF_CALL) && gf_is_check(node)) ||
        (variable && gf_node_named(gf_node_child(variable->definition, GF_AS_TYPE), "bool")) ||
        gf_node_is(variable ? variable->value : NULL, GF_FALSE))
        return false;
    if (!gf_is_grant(node))
        return gf_list_is_narrowed(node) || acts_as_grant(gf_unwrap(node)) ||
               is_choice_of_tools(node) || is_cut_to_given_list(node) || is_one_of_limits(node) ||
               (!(tags & GF_DENY) && (narrows_a_limit(node) || is_searched_for_caller(node)));
    const gf_node *function = gf_function_of(node)->node, *made = gf_last_value(node);
    return (tags & GF_PLURAL) || (gf_label_tags(made) & GF_PLURAL) || gf_node_is(made, GF_BINARY) ||
           gf_node_is(gf_unwrap(made), GF_COMPREHENSION) ||
           gf_node_is(gf_unwrap(node), GF_BINARY) || gf_list_membership_in(function, node) ||
           gf_list_is_iterated(function, node);
}

/* In a linked list, NULL is the empty list too. */
static bool is_list_head(const gf_node *node)
{
    GF_EACH_NODE (each, gf_function_of(node)->node) {
        if (each->role != GF_AS_VALUE || !gf_node_same(each, node))
            continue;
        const gf_variable *cursor = gf_variable_of(gf_node_first(gf_node_parent(each)));
        GF_EACH_USE (use, cursor ? cursor->uses : NULL)
            if (use->role == GF_AS_OBJECT && gf_node_named(gf_node_parent(use), "next link"))
                return true;
    }
    return false;
}

static bool bounds_loop(const gf_node *count)
{
    GF_EACH_NODE (each, gf_function_of(count)->node)
        if (gf_node_same(each, count) && gf_node_parent(each)->kind == GF_BINARY &&
            gf_node_is(gf_decision_of(each), GF_LOOP))
            return true;
    return false;
}

/* Rights kept as bits. */
static bool is_mask(const gf_node *node)
{
    GF_EACH_NODE (each, gf_function_of(node)->node) {
        gf_tags tags = gf_node_tags(each);
        bool masked = each->op == GF_OP_INTERSECT && gf_node_second(each) &&
                      (gf_node_same(each + 1, node) || gf_node_same(gf_node_second(each), node) ||
                       each == gf_last_value(node) ||
                       (each->role == GF_AS_VALUE && gf_node_same(gf_node_parent(each) + 1, node)));
        if (masked || (each->kind == GF_NAME && (tags & GF_CAPITALS) && (tags & GF_WIDE) &&
                       (tags & (GF_GRANT | GF_ALLOW)) && !(tags & GF_PLURAL)))
            return true;
    }
    return gf_node_named(node, "mask bits");
}

static bool has_type(const gf_node *name, gf_tags tags)
{
    return (gf_node_all_tags(gf_node_child(gf_parameter_of(name), GF_AS_TYPE)) & tags) != 0;
}

/* `count > 0 && !contains(list, count, name)`, before a refusal */
static bool is_beside_gate(const gf_node *count)
{
    const gf_node *both = gf_node_above(count, GF_AND), *other = gf_node_second(both);
    return (gf_node_tags(count) & GF_COUNTED) && gf_node_is(other, GF_NOT) &&
           (other[1].flags & GF_GATES) && !gf_node_within(count, other) &&
           (gf_node_mentions(other, count) || gf_node_mentions(other, gf_node_first(count)));
}

static gf_known assume_in_c(const gf_node *node)
{
    gf_tags tags = gf_node_all_tags(node);
    if (node->kind == GF_CALL && (gf_node_tags(node) & GF_VACANT) &&
        gf_tags_name_grant(gf_node_all_tags(gf_node_second(node))))
        return (gf_known){GF_A_NUMBER, 1};
    if ((tags & GF_DEMAND) || (gf_node_tags(node) & GF_CAPITALS) ||
        (node->kind == GF_CALL && !(gf_node_tags(node) & GF_COUNTED)))
        return (gf_known){0};
    bool named = gf_tags_name_grant(tags) || gf_is_grant(node) || is_beside_gate(node);
    const gf_node *made = gf_last_value(node);
    if (made && made->op == GF_OP_INTERSECT && gf_node_second(made) &&
        (is_limit(made + 1) || is_limit(gf_node_second(made))))
        return (gf_known){GF_A_NUMBER, 0};
    if (!named && !(gf_is_check(gf_function_of(node)->node) && !(tags & GF_DENY)))
        return (gf_known){0};
    bool first = node->kind == GF_INDEX && gf_node_is_empty(gf_node_second(node));
    /* In a check, a list that ends with NULL. */
    if (first && (gf_flow_tags(node) & (GF_PLURAL | GF_DENY)) == GF_PLURAL &&
        (gf_node_is(gf_node_next(node), GF_NONE) || gf_node_parent(node)->kind == GF_NOT) && !named)
        return (gf_known){GF_A_NONE, 0};
    if ((named && (first || (gf_node_tags(node) & GF_COUNTED))) || bounds_loop(node) ||
        (node->kind == GF_FIELD && gf_node_named(node, "count n len size num") &&
         (gf_node_tags(node + 1) & (GF_AUTH | GF_PLURAL) ||
          has_type(node + 1, GF_AUTH | GF_GRANT | GF_ALLOW))) ||
        (named && node->kind != GF_BINARY && is_mask(node)))
        return (gf_known){first ? GF_AN_EMPTY : GF_A_NUMBER, 0};
    return (gf_known){is_list_head(node) ? GF_A_NONE : GF_ANYTHING, 0};
}

gf_known gf_list_assume_empty(const gf_node *node, const void *subject)
{
    (void)subject;
    if (gf_node_in_c(node))
        return assume_in_c(node);
    return (gf_known){is_python_list(node) ? GF_AN_EMPTY : GF_ANYTHING, 0};
}
