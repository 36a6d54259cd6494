#include "scan/facts/assume.h"

#include <stdlib.h>

enum { MAX_TEMPORARIES = 3 };

static gf_known evaluate(gf_assumption *assumption, const gf_node *node, unsigned depth);

static gf_known number(long value)
{
    return (gf_known){GF_A_NUMBER, value};
}

static gf_truth truth_of(gf_known known)
{
    return known.kind == GF_ANYTHING ? GF_EITHER : known.number != 0 ? GF_HOLDS : GF_FAILS;
}

gf_known gf_known_literal(const gf_node *node)
{
    if (node == NULL || !gf_node_is_literal(node))
        return (gf_known){0};
    if (node->kind == GF_BINARY)
        return number(node->op == GF_OP_MINUS ? -gf_known_literal(node + 1).number : 1);
    if (node->kind == GF_NUMBER)
        return number(strtol(gf_node_text(node), NULL, 0));
    if (node->kind == GF_TRUE || node->kind == GF_FALSE)
        return number(node->kind == GF_TRUE);
    return (gf_known){node->kind == GF_NONE    ? GF_A_NONE
                      : gf_node_is_empty(node) ? GF_AN_EMPTY
                                               : GF_ANYTHING,
                      0};
}

static gf_known connect(gf_assumption *assumption, const gf_node *node, unsigned depth)
{
    gf_truth decisive = node->kind == GF_OR ? GF_HOLDS : GF_FAILS;
    bool unknown = false;
    GF_EACH_CHILD (operand, node) {
        const gf_node *before = assumption->tested;
        gf_truth truth = truth_of(evaluate(assumption, operand, depth));
        if (truth == decisive)
            return number(decisive == GF_HOLDS);
        if (truth == GF_EITHER)
            assumption->tested = before;
        unknown |= truth == GF_EITHER;
    }
    return unknown ? (gf_known){0} : number(decisive != GF_HOLDS);
}

static gf_known order(gf_operator op, long left, long right)
{
    switch (op) {
    case GF_OP_LESS:
        return number(left < right);
    case GF_OP_AT_MOST:
        return number(left <= right);
    case GF_OP_MORE:
        return number(left > right);
    case GF_OP_AT_LEAST:
        return number(left >= right);
    default:
        return (gf_known){0};
    }
}

static gf_known compare(gf_assumption *assumption, const gf_node *node, unsigned depth)
{
    const gf_node *before = assumption->tested;
    gf_known left = evaluate(assumption, gf_node_first(node), depth);
    gf_known right = evaluate(assumption, gf_node_second(node), depth);
    bool unknown = left.kind == GF_ANYTHING || right.kind == GF_ANYTHING;
    bool one_none = (left.kind == GF_A_NONE) != (right.kind == GF_A_NONE);
    /* A test for None tells "absent" from "empty", as a test of truth does not. */
    unknown |=
        gf_node_find(node, GF_FALSE) && (left.kind == GF_AN_EMPTY || right.kind == GF_AN_EMPTY);
    unknown |= !gf_node_is_literal(node + 1) && !gf_node_is_literal(gf_node_second(node));
    if (unknown || one_none)
        assumption->tested = before;
    if (unknown)
        return (gf_known){0};
    if (node->op == GF_OP_EQUAL || node->op == GF_OP_UNEQUAL)
        return number((!one_none && left.number == right.number) == (node->op == GF_OP_EQUAL));
    return order(node->op, left.number, right.number);
}

static bool is_test(const gf_node *node)
{
    return gf_node_is(node, GF_NOT) || gf_node_is(node, GF_AND) ||
           gf_node_calls(node, "bool len strlen") ||
           (gf_node_is(node, GF_OR) && is_test(gf_node_first(node))) ||
           (gf_node_is(node, GF_BINARY) && node->op >= GF_OP_EQUAL && node->op <= GF_OP_NOT_IN);
}

/* What a property or a method of `self` returns, if that is all that it does. */
static const gf_node *answer_of(const gf_node *node)
{
    const gf_node *member = node->kind == GF_CALL && node->size == 3 ? node + 1 : node;
    const gf_function *method = member->kind == GF_FIELD ? gf_function_named(member) : NULL;
    const gf_node *only = method && gf_node_is_self(member + 1)
                              ? gf_node_first(gf_node_child(method->node, GF_AS_BODY))
                              : NULL;
    return gf_node_is(only, GF_RETURN) ? gf_node_first(only) : NULL;
}

static gf_known evaluate(gf_assumption *assumption, const gf_node *node, unsigned depth)
{
    if (node == NULL || gf_node_is_literal(node))
        return gf_known_literal(node);
    if (gf_node_calls(node, "bool len strlen"))
        return evaluate(assumption, gf_node_second(node), depth);
    if (node->kind == GF_NOT) {
        gf_truth truth = truth_of(evaluate(assumption, gf_node_first(node), depth));
        return truth == GF_EITHER ? (gf_known){0} : number(truth == GF_FAILS);
    }
    if (node->kind == GF_AND || node->kind == GF_OR)
        return connect(assumption, node, depth);
    if (node->kind == GF_BINARY && is_test(node))
        return compare(assumption, node, depth);
    if (depth < MAX_TEMPORARIES && is_test(gf_last_value(node)))
        return evaluate(assumption, gf_last_value(node), depth + 1);
    if (depth < MAX_TEMPORARIES && is_test(answer_of(node)))
        return evaluate(assumption, answer_of(node), depth + 1);
    gf_known known = assumption->of(node, assumption->subject);
    if (known.kind != GF_ANYTHING && assumption->tested == NULL)
        assumption->tested = node;
    return known;
}

gf_truth gf_assume(gf_assumption *assumption, const gf_node *test)
{
    assumption->tested = NULL;
    return truth_of(evaluate(assumption, test, 0));
}
