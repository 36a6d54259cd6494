/* fail-open: follows the path that an error in a permission check takes. */
#include "scan/facts/assume.h"
#include "scan/facts/checks.h"
#include "scan/rules/rules.h"

static void report(gf_suspects *suspects, gf_level level, const gf_node *at, const gf_node *check,
                   const gf_node *outcome)
{
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){level, at, check, NULL},
                       "when `%s` fails, the request is allowed", gf_spelled(suspects, check));
    gf_relate(finding, check, "this can fail");
    gf_relate(finding, outcome, "the failure leads here");
}

static const gf_node *check_call_in(const gf_node *code)
{
    GF_EACH_NODE (each, code)
        if (each->kind == GF_CALL && gf_is_check(each))
            return each;
    return NULL;
}

typedef struct stand_in {
    const gf_node *expression;
    gf_known value;
} stand_in;

static gf_known assume_value(const gf_node *node, const void *subject)
{
    const stand_in *assumed = subject;
    return gf_node_same(gf_unwrap(node), assumed->expression) ? assumed->value : (gf_known){0};
}

/* Whether `decision` lets the request through, given the stand-in. */
static bool lets_through(const gf_node *decision, const stand_in *assumed)
{
    gf_truth truth = gf_assume(&(gf_assumption){assume_value, assumed, NULL},
                               gf_node_child(decision, GF_AS_TEST));
    const gf_node *body = gf_node_child(decision, GF_AS_BODY);
    const gf_node *other = gf_node_child(decision, GF_AS_ELSE);
    gf_verdict taken = gf_verdict_at_exit(truth == GF_HOLDS ? body : other);
    gf_verdict skipped = gf_verdict_at_exit(truth == GF_HOLDS ? other : body);
    if (truth == GF_HOLDS && other == NULL)
        skipped = gf_verdict_at_exit(gf_statement_after(decision));
    if (truth == GF_FAILS && gf_node_is(other, GF_IF))
        return lets_through(other, assumed);
    return truth != GF_EITHER && taken != GF_REFUSES &&
           (taken == GF_ALLOWS || skipped == GF_REFUSES);
}

/* Where the variable, holding `value` after `attempt`, lets the request through. */
static const gf_node *outcome_of(const gf_node *target, const gf_node *value,
                                 const gf_node *attempt)
{
    stand_in assumed = {target, gf_known_literal(value)};
    GF_EACH_USE (use, target->variable->uses) {
        if (use < gf_node_end(attempt))
            continue;
        const gf_node *decision = gf_decision_of(use);
        if (gf_node_is(decision, GF_IF))
            return lets_through(decision, &assumed) ? decision : NULL;
        if (gf_node_is(gf_node_parent(use), GF_RETURN))
            return gf_verdict_of(value) == GF_ALLOWS ? use : NULL;
        if (use->role == GF_AS_TARGET)
            break;
    }
    return NULL;
}

static const gf_node *value_given(const gf_node *code, const gf_node *target)
{
    GF_EACH_NODE (each, code)
        if (each->role == GF_AS_TARGET && gf_variable_of(each) == target->variable)
            return gf_write_at(each).value;
    return NULL;
}

/* The attempt stores its answer in a local, which the error leaves at a permissive value. */
static bool check_stored_answer(gf_suspects *suspects, const gf_node *handler,
                                const gf_node *attempt)
{
    bool in_check = gf_is_check(gf_function_of(attempt)->node), stores = false;
    GF_EACH_NODE (target, gf_node_child(attempt, GF_AS_BODY)) {
        if (target->kind != GF_NAME || target->role != GF_AS_TARGET || target->variable == NULL)
            continue;
        const gf_node *source = gf_write_at(target).value, *call = gf_node_find(source, GF_CALL);
        const gf_node *given = value_given(handler == attempt ? NULL : handler, target);
        const gf_node *value = given ? given : gf_last_value(target), *outcome = NULL;
        bool grant = gf_is_grant(target);
        if (call == NULL || value == NULL || !(in_check || grant || check_call_in(source)))
            continue;
        stores |= given != NULL;
        if (grant && given && gf_is_wide(given) && (gf_node_tags(target) & GF_PLURAL))
            outcome = given;
        else
            outcome = outcome_of(target, value, attempt);
        if (outcome != NULL) {
            report(suspects, GF_LIKELY, handler, call, outcome);
            return true;
        }
    }
    return stores;
}

/* A check that stands alone, or an `if` that refuses, with nothing after it that the same error
 * would skip. */
static const gf_node *enforcement_in(const gf_node *body)
{
    bool in_check = gf_is_check(gf_function_of(body)->node);
    const gf_node *found = NULL;
    GF_EACH_CHILD (statement, body) {
        const gf_node *test = gf_node_child(statement, GF_AS_TEST);
        bool refuses = statement->kind == GF_IF &&
                       gf_verdict_at_exit(gf_node_child(statement, GF_AS_BODY)) == GF_REFUSES;
        if (statement->kind == GF_CALL && gf_is_check(statement))
            found = statement;
        else if (refuses && check_call_in(test))
            found = check_call_in(test);
        else if (refuses && (in_check || gf_is_grant(gf_container_of(test))))
            found = gf_node_find(body, GF_CALL);
        else if (in_check && statement->kind == GF_RETURN)
            found = gf_node_find(body, GF_CALL);
        else if (!in_check)
            found = NULL;
    }
    return found;
}

/* These say "not that kind of value" more often than "the check broke". */
static bool expects_bad_value(const gf_node *handler)
{
    const gf_node *types = gf_node_child(handler, GF_AS_VALUE);
    return gf_node_named(gf_node_find(types, GF_NAME), "ValueError TypeError AttributeError "
                                                       "StopIteration IndexError");
}

static bool answers_by_raising(const gf_node *function)
{
    GF_EACH_NODE (each, function)
        if (each->kind == GF_RETURN && gf_verdict_of(gf_node_first(each)) == GF_ALLOWS)
            return false;
    return gf_node_find(function, GF_RAISE) != NULL || (gf_node_tags(function) & GF_VERIFY);
}

/* The error is swallowed, and with it the refusal that the attempt might have made. */
static void check_swallowed(gf_suspects *suspects, const gf_node *handler, const gf_node *attempt,
                            const gf_node *exit)
{
    const gf_node *body = gf_node_child(attempt, GF_AS_BODY), *check = enforcement_in(body);
    const gf_node *function = gf_function_of(attempt)->node;
    const gf_node *next = exit ? exit : gf_statement_after(attempt);
    if (check == NULL || expects_bad_value(handler) || gf_node_child(attempt, GF_AS_ELSE) ||
        gf_verdict_at_exit(next) == GF_REFUSES)
        return;
    bool open = next != NULL && exit == NULL;
    if (gf_is_check(function)) {
        bool ends = next == NULL ||
                    (next->kind == GF_RETURN && (next->size == 1 || next[1].kind == GF_NONE));
        open = gf_verdict_at_exit(next) == GF_ALLOWS ||
               (ends && answers_by_raising(function) && !gf_node_is(gf_exit_of(body), GF_RETURN));
    }
    if (open)
        report(suspects, GF_LIKELY, handler, check, next);
}

static void check_handler(gf_suspects *suspects, const gf_node *handler)
{
    const gf_node *attempt = gf_node_parent(handler), *body = gf_node_child(attempt, GF_AS_BODY);
    const gf_node *function = gf_function_of(handler)->node, *call = gf_node_find(body, GF_CALL);
    const gf_node *exit = gf_exit_of(gf_node_child(handler, GF_AS_BODY));
    const gf_node *answer = gf_node_is(exit, GF_RETURN) ? gf_node_first(exit) : NULL;
    if (call == NULL || gf_node_find(handler, GF_RAISE))
        return;
    const gf_node *check = check_call_in(gf_node_find(body, GF_RETURN));
    gf_tags tags = gf_node_tags(function);
    if (gf_verdict_of(answer) == GF_ALLOWS &&
        (gf_is_check(function) || (check && !gf_is_inverted(check))))
        report(suspects, expects_bad_value(handler) ? GF_POSSIBLE : GF_CERTAIN, handler,
               check ? check : call, exit);
    else if (gf_tags_name_grant(tags) && (tags & GF_PLURAL) && gf_is_wide(answer))
        report(suspects, GF_LIKELY, handler, call, exit);
    else if (exit != NULL || !check_stored_answer(suspects, handler, attempt))
        if (exit == NULL || (exit->kind == GF_RETURN && (!answer || answer->kind == GF_NONE)))
            check_swallowed(suspects, handler, attempt, exit);
}

/* `with suppress(Exception):` */
static void check_suppressed(gf_suspects *suspects, const gf_node *with)
{
    if (gf_node_calls(gf_node_first(with), "suppress") &&
        !check_stored_answer(suspects, with, with))
        check_swallowed(suspects, with, with, NULL);
}

static bool returns_number(const gf_function *function, long low, long high)
{
    GF_EACH_NODE (each, function->node) {
        gf_known known = gf_known_literal(gf_node_above(each, GF_RETURN) ? each : NULL);
        if (known.kind == GF_A_NUMBER && known.number >= low && known.number <= high &&
            gf_node_parent(each)->kind != GF_BINARY && each->role != GF_AS_ARGUMENT)
            return true;
    }
    return false;
}

static gf_known assume_failure(const gf_node *node, const void *subject)
{
    const gf_node *call = node->kind == GF_ASSIGN ? gf_node_child(node, GF_AS_VALUE)
                          : node->kind == GF_NAME ? gf_last_value(node)
                                                  : node;
    return call == subject ? (gf_known){GF_A_NUMBER, -1} : (gf_known){0};
}

static bool tests_for_failure(const gf_node *test, const gf_node *call)
{
    GF_EACH_NODE (each, test) {
        bool with_null = each->op == GF_OP_EQUAL && gf_node_is(gf_node_second(each), GF_NONE);
        if ((with_null || each->kind == GF_NOT) && assume_failure(each + 1, call).kind)
            return (gf_node_tags(call) & GF_FALLIBLE) != 0;
    }
    return gf_assume(&(gf_assumption){assume_failure, call, NULL}, test) == GF_HOLDS &&
           (test->op == GF_OP_LESS ||
            (test->op == GF_OP_EQUAL && test[test->size - 1].kind == GF_NUMBER) ||
            (gf_node_tags(call) & GF_FALLIBLE));
}

/* In C an error is a result: -1, or NULL. */
static void check_result(gf_suspects *suspects, const gf_node *call)
{
    const gf_node *decision = gf_decision_of(call), *target = gf_node_first(gf_node_parent(call));
    const gf_variable *result = call->role == GF_AS_VALUE ? gf_variable_of(target) : NULL;
    GF_EACH_USE (use, result ? result->uses : NULL)
        if (decision == NULL && use > call)
            decision = gf_decision_of(use);
    if (!gf_node_is(decision, GF_IF))
        return;
    const gf_node *test = gf_node_first(decision), *body = gf_node_second(decision);
    if ((gf_is_check(gf_function_of(call)->node) || gf_is_check(call)) &&
        tests_for_failure(test, call) && gf_verdict_at_exit(body) == GF_ALLOWS &&
        (!gf_is_check(call) || test->op == GF_OP_LESS)) {
        report(suspects, GF_LIKELY, decision, call, gf_exit_of(body));
    } else if (gf_is_check(call) && !gf_is_inverted(call) && call->function &&
               returns_number(call->function, -4096, -1) && returns_number(call->function, 1, 1)) {
        /* Three answers, of which the caller tells only two apart. */
        gf_truth failed = gf_assume(&(gf_assumption){assume_failure, call, NULL}, test);
        stand_in granted = {result ? target : call, {GF_A_NUMBER, 1}};
        bool told_later = false;
        GF_EACH_USE (use, result ? result->uses : NULL)
            told_later |= use >= gf_node_end(test) && gf_decision_of(use);
        if (!told_later && failed != GF_EITHER &&
            failed == gf_assume(&(gf_assumption){assume_value, &granted, NULL}, test))
            report(suspects, GF_LIKELY, decision, call, NULL);
    }
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    if (node->kind == GF_CATCH)
        check_handler(suspects, node);
    else if (node->kind == GF_WITH)
        check_suppressed(suspects, node);
    else if (gf_node_in_c(node))
        check_result(suspects, node);
}

const gf_static_rule gf_rule_fail_open = {
    "fail-open", GF_KIND(GF_CATCH) | GF_KIND(GF_WITH) | GF_KIND(GF_CALL), check};
