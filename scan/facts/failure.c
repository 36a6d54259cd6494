#include "scan/facts/failure.h"

#include "scan/facts/assume.h"
#include "scan/facts/checks.h"
#include "scan/facts/gate.h"

enum { SERVER_ERROR = 500 };

/* OpenSSL's answer 1 for yes, 0 for no, and less for an error. */
#define THREE_WAY                                                                                  \
    "EVP_VerifyFinal EVP_DigestVerifyFinal EVP_DigestVerify EVP_PKEY_verify "                      \
    "X509_verify_cert X509_verify X509_check_host ECDSA_verify DSA_verify"

typedef struct stand_in {
    const gf_node *expression;
    gf_known value;
} stand_in;

static gf_known assume_value(const gf_node *node, const void *subject)
{
    const stand_in *assumed = subject;
    /* An empty reply has only the defaults that it is asked with. */
    if (assumed->value.kind == GF_AN_EMPTY && gf_node_calls(node, "get") &&
        gf_node_same(gf_call_receiver(node), assumed->expression))
        return gf_call_argument(node, 1, NULL) ? gf_known_literal(gf_call_argument(node, 1, NULL))
                                               : (gf_known){GF_A_NONE, 0};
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

bool gf_failure_empties_deny_list(const gf_node *list, const gf_node *value)
{
    const gf_node *test = gf_node_parent(list);
    return gf_container_of(test) == list && gf_known_literal(value).kind == GF_AN_EMPTY &&
           gf_is_affirmed(test) == (test->op == GF_OP_IN) &&
           gf_turns_away(gf_node_child(gf_decision_of(test), GF_AS_BODY));
}

const gf_node *gf_failure_outcome(const gf_node *target, const gf_node *value,
                                  const gf_node *attempt)
{
    stand_in assumed = {target, gf_known_literal(value)};
    GF_EACH_USE (use, target->variable ? target->variable->uses : NULL) {
        if (use < gf_node_end(attempt))
            continue;
        const gf_node *decision = gf_decision_of(use);
        /* Nothing is on an empty deny-list. */
        if (gf_failure_empties_deny_list(use, value))
            return decision;
        if (gf_node_is(decision, GF_IF) && (gf_node_tags(target) & GF_DENY) &&
            assumed.value.kind == GF_AN_EMPTY && !gf_node_is(value, GF_STRING))
            return gf_verdict_at_exit(gf_node_second(decision)) == GF_REFUSES ? decision : NULL;
        if (gf_node_is(decision, GF_IF))
            return lets_through(decision, &assumed) ? decision : NULL;
        if (gf_node_is(gf_node_parent(use), GF_RETURN))
            return gf_verdict_of(value) == GF_ALLOWS ? use : NULL;
        const gf_node *answer = gf_node_first(gf_node_above(use, GF_RETURN));
        if (answer && assumed.value.kind == GF_AN_EMPTY && gf_decides(gf_function_of(use)->node))
            return gf_assume(&(gf_assumption){assume_value, &assumed, NULL}, answer) ==
                           (gf_is_inverted(gf_function_of(use)->node) ? GF_FAILS : GF_HOLDS)
                       ? use
                       : NULL;
        if (use->role == GF_AS_TARGET)
            break;
    }
    return NULL;
}

gf_failure gf_failure_of_status(const gf_node *decision)
{
    const gf_node *test = gf_node_first(decision), *status = gf_node_first(test);
    if (!gf_node_is(status, GF_FIELD) || !gf_node_named(status, "status_code status ok is_success"))
        return (gf_failure){0};
    stand_in broken = {status, {GF_A_NUMBER, test->kind == GF_NOT ? 0 : SERVER_ERROR}};
    bool numeric = test->kind == GF_NOT || gf_node_is(gf_node_second(test), GF_NUMBER);
    if (numeric && gf_assume(&(gf_assumption){assume_value, &broken, NULL}, test) == GF_HOLDS &&
        gf_verdict_at_exit(gf_node_second(decision)) == GF_ALLOWS &&
        gf_decides(gf_function_of(decision)->node))
        return (gf_failure){decision, status + 1, gf_exit_of(gf_node_second(decision))};
    return (gf_failure){0};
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

/* Whether it returns a comparison, or a local that is set to one or to 1. */
static bool returns_truth(const gf_function *function)
{
    GF_EACH_NODE (each, function->node) {
        const gf_node *value = each->kind == GF_RETURN ? gf_node_first(each) : NULL;
        value = gf_last_value(value) ? gf_last_value(value) : value;
        if (value && value->kind != GF_ASSIGN &&
            ((value->op >= GF_OP_EQUAL && value->op <= GF_OP_AT_LEAST) || value->kind == GF_NOT ||
             gf_known_literal(value).number == 1))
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
    const gf_node *code = gf_node_second(test);
    if (test->op == GF_OP_UNEQUAL && assume_failure(test + 1, call).kind &&
        (gf_node_tags(code) & GF_SAFE))
        return true;
    return gf_assume(&(gf_assumption){assume_failure, call, NULL}, test) == GF_HOLDS &&
           ((gf_node_all_tags(gf_node_parent(test)) & GF_ERROR) || test->op == GF_OP_LESS ||
            (test->op == GF_OP_EQUAL && test[test->size - 1].kind == GF_NUMBER) ||
            (gf_node_tags(call) & GF_FALLIBLE));
}

/* What a branch answers, if need be through `goto out` and the variable that is returned there. */
static gf_verdict verdict_in_the_end(const gf_node *branch)
{
    const gf_node *exit = gf_exit_of(branch);
    bool past_label = false;
    for (const gf_node *each = exit;
         gf_node_is(exit, GF_JUMP) && each < gf_node_end(gf_function_of(exit)->node); each++) {
        past_label |= each->kind == GF_ANCHOR && each->name == exit->name;
        if (past_label && each->kind == GF_RETURN && gf_value_before(gf_node_first(each), exit))
            return gf_verdict_of(gf_value_before(each + 1, exit));
    }
    return gf_verdict_at_exit(branch);
}

/* `if (check() == DENIED)`, where the check can also answer with an error. */
static bool heeds_only_denial(const gf_node *decision, const gf_node *call)
{
    const gf_node *test = gf_node_first(decision);
    if (test->op != GF_OP_EQUAL || !(gf_node_tags(gf_node_second(test)) & GF_DENY) ||
        gf_node_child(decision, GF_AS_ELSE))
        return false;
    GF_EACH_NODE (each, call->function ? call->function->node : NULL)
        if (each->kind == GF_RETURN &&
            (gf_node_tags(gf_node_first(each)) & (GF_ERROR | GF_DENY)) == GF_ERROR)
            return true;
    return false;
}

/* `if (is_revoked(serial) == 1) refuse`, where an error is -1. */
static bool refuses_only_on_match(const gf_node *decision, const gf_node *call)
{
    return gf_node_in_c(call) && gf_is_inverted(call) && call->function &&
           returns_number(call->function, -4096, -1) && !gf_node_child(decision, GF_AS_ELSE) &&
           gf_turns_away(gf_node_second(decision)) &&
           gf_assume(&(gf_assumption){assume_failure, call, NULL}, decision + 1) == GF_FAILS;
}

static bool is_tested_after(const gf_variable *result, const gf_node *test)
{
    GF_EACH_USE (use, result ? result->uses : NULL)
        if (use >= gf_node_end(test) &&
            (gf_decision_of(use) || gf_node_parent(use)->kind == GF_RETURN))
            return true;
    return false;
}

/* Three answers, of which the caller tells only two apart. */
static bool takes_error_for_yes(const gf_node *test, const gf_node *call, const gf_node *result)
{
    bool documented = gf_node_named(call, THREE_WAY);
    if (!documented && (!gf_node_in_c(call) || gf_is_inverted(call) || call->function == NULL ||
                        !returns_number(call->function, -4096, -1)))
        return false;
    if (!documented && !returns_number(call->function, 1, 1) && !returns_truth(call->function) &&
        (returns_number(call->function, 0, 0) || gf_verdict_when(call) != GF_ALLOWS))
        return false;
    gf_truth failed = gf_assume(&(gf_assumption){assume_failure, call, NULL}, test);
    stand_in granted = {result, {GF_A_NUMBER, 1}};
    return failed != GF_EITHER &&
           failed == gf_assume(&(gf_assumption){assume_value, &granted, NULL}, test);
}

static gf_known assume_nothing_loaded(const gf_node *node, const void *subject)
{
    gf_known failed = assume_failure(node, subject);
    bool status =
        gf_node_parent(node)->kind == GF_BINARY && !gf_node_is(gf_node_next(node), GF_NONE);
    return failed.kind == GF_ANYTHING || status ? failed : (gf_known){GF_A_NONE, 0};
}

/* `if (load(&policy) == 0 && !allows(&policy)) refuse`, or the same as two tests. */
static bool skips_refusal(const gf_node *decision, const gf_node *call)
{
    const gf_node *body = gf_node_second(decision), *check = NULL;
    const gf_node *inner = gf_turns_away(body) ? decision : gf_node_find(body, GF_IF);
    if (!(gf_node_tags(call) & GF_FALLIBLE) || gf_node_child(decision, GF_AS_ELSE) ||
        !gf_turns_away(gf_node_second(inner)) ||
        gf_verdict_at_exit(gf_statement_after(decision)) == GF_REFUSES)
        return false;
    GF_EACH_NODE (each, gf_node_first(inner))
        if (each != call && each->kind == GF_CALL &&
            ((each->flags & GF_GATES) || gf_is_check(each)))
            check = each;
    return check != NULL && (gf_node_all_tags(call) & (GF_AUTH | GF_GRANT | GF_ALLOW | GF_DENY)) &&
           gf_assume(&(gf_assumption){assume_nothing_loaded, call, NULL}, decision + 1) == GF_FAILS;
}

/* `query(user, &denied)`, whose failure leaves the answer as it was preset. */
static gf_failure failure_of_preset(const gf_node *call)
{
    const gf_node *decision = gf_decision_of(call), *statement = gf_node_statement(call);
    const gf_node *body = gf_node_second(decision);
    if (decision ? gf_exit_of(body) || gf_node_find(body, GF_ASSIGN) ||
                       gf_node_child(decision, GF_AS_ELSE)
                 : statement != call)
        return (gf_failure){0};
    GF_EACH_CHILD (argument, call) {
        const gf_node *answer =
            argument->op == GF_OP_INTERSECT && argument->size == 2 ? argument + 1 : NULL;
        const gf_node *preset = gf_last_value(answer);
        const gf_node *outcome =
            answer && gf_node_is_literal(preset) && (gf_node_tags(answer) & (GF_ALLOW | GF_DENY))
                ? gf_failure_outcome(answer, preset, statement)
                : NULL;
        if (outcome != NULL)
            return (gf_failure){statement, call, outcome};
    }
    return (gf_failure){0};
}

gf_failure gf_failure_of_result(const gf_node *call)
{
    bool is_check = gf_is_check(call) || gf_node_named(call, THREE_WAY);
    if (!is_check && !gf_node_in_c(call))
        return (gf_failure){0};
    if (gf_node_in_c(call) && failure_of_preset(call).decision)
        return failure_of_preset(call);
    const gf_node *decision = gf_decision_of(call), *target = gf_node_first(gf_node_parent(call));
    const gf_variable *result = call->role == GF_AS_VALUE ? gf_variable_of(target) : NULL;
    GF_EACH_USE (use, result ? result->uses : NULL)
        if (decision == NULL && use > call)
            decision = gf_decision_of(use);
    if (!gf_node_is(decision, GF_IF))
        return (gf_failure){0};
    const gf_node *test = gf_node_first(decision), *body = gf_node_second(decision);
    if (gf_node_in_c(call) && tests_for_failure(test, call) &&
        verdict_in_the_end(body) == GF_ALLOWS &&
        (is_check ? test->op == GF_OP_LESS : gf_decides(gf_function_of(call)->node)))
        return (gf_failure){decision, call, gf_exit_of(body)};
    if (gf_node_in_c(call) && !is_check && skips_refusal(decision, call))
        return (gf_failure){decision, call, NULL};
    if (is_check && !is_tested_after(result, test) &&
        (heeds_only_denial(decision, call) || refuses_only_on_match(decision, call) ||
         takes_error_for_yes(test, call, result ? target : call)))
        return (gf_failure){decision, call, NULL};
    return (gf_failure){0};
}

gf_failure gf_failure_of_switch(const gf_node *choice)
{
    const gf_node *result = gf_node_first(choice), *rest = NULL;
    result = gf_last_value(result) ? gf_last_value(result) : result;
    unsigned refusals = 0;
    GF_EACH_CHILD (arm, gf_node_is(result, GF_CALL) ? gf_node_child(choice, GF_AS_BODY) : NULL) {
        const gf_node *code = gf_node_child(arm, GF_AS_VALUE);
        if (code && (gf_node_tags(code) & (GF_DENY | GF_ERROR)) != GF_DENY)
            return (gf_failure){0};
        refusals += code != NULL;
        rest = code ? rest : arm;
    }
    if (refusals == 0 || !gf_node_in_c(choice) ||
        gf_verdict_at_exit(gf_node_first(rest)) != GF_ALLOWS ||
        !gf_decides(gf_function_of(choice)->node))
        return (gf_failure){0};
    return (gf_failure){rest, result, gf_node_first(rest)};
}

gf_failure gf_failure_of_gathered(const gf_node *call)
{
    const gf_variable *results =
        call->role == GF_AS_VALUE ? gf_variable_of(gf_node_first(gf_node_parent(call))) : NULL;
    if (results == NULL ||
        !gf_node_is(gf_call_argument(call, UINT8_MAX, "return_exceptions"), GF_TRUE) ||
        !gf_decides(gf_function_of(call)->node))
        return (gf_failure){0};
    GF_EACH_USE (use, results->uses)
        if (use > call)
            return gf_node_calls(gf_node_parent(use), "all any") ? (gf_failure){call, call, use}
                                                                 : (gf_failure){0};
    return (gf_failure){0};
}

/* Where a caller is turned away for matching an entry of a list, which `value` leaves empty. */
static const gf_node *refusal_by_entry(const gf_variable *list, const gf_node *value)
{
    GF_EACH_USE (use, gf_known_literal(value).kind == GF_AN_EMPTY ? list->uses : NULL) {
        const gf_node *loop = gf_node_parent(use);
        if (gf_failure_empties_deny_list(use, value) ||
            (loop->kind == GF_LOOP && gf_turns_away(gf_node_second(gf_node_find(loop, GF_IF)))))
            return use;
    }
    return NULL;
}

const gf_node *gf_failure_of_cleared_grant(const gf_node *handler)
{
    GF_EACH_NODE (target, handler) {
        const gf_variable *grant = target->role == GF_AS_TARGET ? gf_variable_of(target) : NULL;
        const gf_node *refusal = grant && grant->storage != GF_LOCAL
                                     ? refusal_by_entry(grant, gf_value_for(target))
                                     : NULL;
        if (refusal != NULL)
            return refusal;
        if (!grant || grant->storage == GF_LOCAL || !gf_node_is(gf_value_for(target), GF_NONE) ||
            !(gf_tags_name_grant(gf_node_tags(target)) || (gf_node_tags(target) & GF_AUTH)))
            continue;
        GF_EACH_USE (use, grant->uses) {
            const gf_node *test = gf_node_parent(use);
            if (test->kind == GF_BINARY && gf_node_is(gf_node_next(use), GF_NONE) &&
                gf_verdict_when(test) == (test->op == GF_OP_EQUAL ? GF_ALLOWS : GF_REFUSES) &&
                gf_decides(gf_function_of(use)->node))
                return test;
        }
    }
    return NULL;
}
