#include "scan/facts/handler.h"

#include "scan/facts/assume.h"
#include "scan/facts/checks.h"
#include "scan/facts/failure.h"
#include "scan/facts/gate.h"

enum { FIRST_HTTP_ERROR = 400 };

bool gf_handler_expects_bad_value(const gf_node *handler)
{
    const gf_node *types = gf_node_child(handler, GF_AS_VALUE);
    return gf_node_named(gf_node_find(types, GF_NAME),
                         "ValueError TypeError AttributeError StopIteration IndexError") ||
           (gf_node_is(types, GF_COLLECTION) &&
            gf_node_named(gf_node_second(types), "ValueError") &&
            !gf_is_named_check(gf_function_of(handler)->node));
}

static bool tests_permission(const gf_node *test)
{
    GF_EACH_NODE (each, test)
        if (gf_is_grant(gf_container_of(each)) || (each->kind == GF_CALL && gf_is_check(each)))
            return true;
    return false;
}

bool gf_handler_skips_to_success(const gf_node *attempt, const gf_node *answer)
{
    const gf_node *function = gf_function_of(attempt)->node, *gate = NULL;
    GF_EACH_NODE (each, answer)
        if (each->kind == GF_NUMBER && gf_known_literal(each).number >= FIRST_HTTP_ERROR)
            return false;
    if (answer == NULL || gf_node_is_literal(answer))
        return false;
    for (const gf_node *each = attempt; each < gf_node_end(function); each++) {
        const gf_node *test = gf_node_child(each, GF_AS_TEST);
        if (each->kind == GF_CATCH) {
            each += each->size - 1;
            continue;
        }
        if (each->kind == GF_COMPREHENSION && tests_permission(test) &&
            gf_node_same(gf_unwrap(gf_node_child(gf_node_find(each, GF_LOOP), GF_AS_VALUE)),
                         gf_unwrap(answer)))
            return true;
        if (each->kind == GF_IF && gf_verdict_at_exit(gf_node_second(each)) == GF_REFUSES &&
            (tests_permission(test) || gf_speaks_of_refusal(gf_node_second(each))))
            gate = each;
        else if (gate && each->kind == GF_RETURN && !gf_node_within(each, gate) &&
                 answer->kind == GF_CALL &&
                 each == gf_exit_of(gf_node_child(
                             gf_node_within(each, attempt) ? attempt : function, GF_AS_BODY)) &&
                 gf_node_same(gf_node_first(each), answer))
            return true;
    }
    return false;
}

/* The refusal that `continue` passes over: one that rests on what the attempt should have found. */
static const gf_node *refusal_skipped(const gf_node *attempt)
{
    const gf_node *next = gf_node_next(attempt), *body = gf_node_child(attempt, GF_AS_BODY);
    const gf_node *result = gf_node_first(gf_node_find(body, GF_ASSIGN));
    bool refuses =
        gf_node_is(next, GF_IF) && gf_speaks_of_refusal(gf_exit_of(gf_node_second(next)));
    return refuses && gf_node_mentions(next + 1, result) ? next : NULL;
}

/* A check that refuses by raising allows by returning. */
static bool leaves_before_refusal(const gf_node *attempt, const gf_node *exit)
{
    const gf_node *function = gf_function_of(attempt)->node, *refusal = refusal_skipped(attempt);
    if (exit->kind != GF_RETURN || !gf_node_is(gf_exit_of(gf_node_second(refusal)), GF_RAISE))
        return false;
    GF_EACH_NODE (each, function)
        if (each->kind == GF_RETURN && each->size > 1 && each[1].kind != GF_NONE)
            return false;
    return gf_decides(function);
}

/* Where a caller takes a loader's empty answer for "no limits". */
static const gf_node *outcome_in_callers(const gf_function *loader, const gf_node *answer)
{
    gf_tags tags = gf_node_tags(loader->node);
    bool loads = (tags & (GF_AUTH | GF_GRANT | GF_ALLOW | GF_DENY)) != 0;
    GF_EACH_USE (call, gf_node_is_empty(answer) ? loader->calls : NULL) {
        /* `if ask(user) is False:` refuses on a no, but not on no answer. */
        const gf_node *test = gf_node_parent(call);
        if (answer->kind == GF_NONE && test->op == GF_OP_EQUAL &&
            gf_node_is(gf_node_next(call), GF_FALSE) &&
            gf_turns_away(gf_node_child(gf_decision_of(call), GF_AS_BODY)))
            return test;
        if (gf_failure_empties_deny_list(call, answer))
            return test;
        const gf_node *target =
            call->role == GF_AS_VALUE ? gf_node_first(gf_node_parent(call)) : NULL;
        const gf_node *outcome = gf_node_is(target, GF_NAME) && target->variable
                                     ? gf_failure_outcome(target, answer, call)
                                     : NULL;
        GF_EACH_USE (use, gf_node_is(target, GF_NAME) && target->variable ? target->next_use : NULL)
            if (gf_failure_empties_deny_list(use, answer))
                return use;
        if (outcome && gf_speaks_of_refusal(outcome) &&
            (loads ? tests_permission(gf_node_first(outcome))
                   : gf_turns_away(gf_node_second(outcome)) &&
                         (gf_node_find(outcome + 1, GF_FALSE) ||
                          (outcome[1].size == 1 && answer->kind != GF_NONE))))
            return outcome;
    }
    return NULL;
}

const gf_node *gf_handler_outcome_elsewhere(const gf_node *handler, const gf_node *exit)
{
    if (gf_handler_expects_bad_value(handler) ||
        gf_node_named(gf_node_first(handler), "FileNotFoundError"))
        return NULL;
    if (exit == NULL)
        return gf_failure_of_cleared_grant(handler);
    if (gf_node_is(exit, GF_JUMP) && gf_node_named(exit, "continue"))
        return refusal_skipped(gf_node_parent(handler));
    if (leaves_before_refusal(gf_node_parent(handler), exit))
        return exit;
    return gf_node_is(exit, GF_RETURN)
               ? outcome_in_callers(gf_function_of(exit), gf_node_first(exit))
               : NULL;
}
