/* fail-open: follows the path that an error in a permission check takes. */
#include <string.h>

#include "scan/facts/assume.h"
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/checks.h"
#include "scan/facts/failure.h"
#include "scan/facts/gate.h"
#include "scan/facts/handler.h"
#include "scan/rules/rules.h"

static void report(gf_suspects *suspects, gf_level level, const gf_node *at, const gf_node *check,
                   const gf_node *outcome)
{
    /* What only a command line reaches guards no session. */
    if (gf_function_of(at)->calls && !(gf_node_in_c(at) && gf_is_check(gf_function_of(at)->node)) &&
        gf_runs_at_startup(gf_function_of(at)))
        level = GF_POSSIBLE;
    if (level == GF_LIKELY && gf_serves_terminal(at))
        level = GF_POSSIBLE;
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){level, at, check, gf_node_in_c(at) ? NULL : gf_function_of(at)},
        "when %s`%s` fails, the request is allowed",
        check->kind == GF_IMPORT ? "the import of " : "", gf_spelled(suspects, check));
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

/* The first call that is no builtin's; failing that, any call or import. */
static const gf_node *first_work_in(const gf_node *code)
{
    GF_EACH_NODE (each, code)
        if (each->kind == GF_CALL && gf_variable_of(gf_node_root(each)))
            return each;
    return gf_node_find(code, GF_CALL) ? gf_node_find(code, GF_CALL)
                                       : gf_node_find(code, GF_IMPORT);
}

/* "allow", `Decision.ALLOW` or `{"allowed": True}`: an answer that needs no name around it. */
static bool says_allow(const gf_node *answer)
{
    return (gf_node_all_tags(answer) & (GF_ALLOW | GF_AUTH)) && gf_verdict_of(answer) == GF_ALLOWS;
}

/* A question about a permission that gets no answer is taken as answered. */
static bool says_yes_for_person(const gf_node *question, const gf_node *answer)
{
    return gf_node_is(answer, GF_STRING) && gf_node_named(answer, "y yes") &&
           (gf_node_all_tags(question) & GF_AUTH);
}

static const gf_node *value_given(const gf_node *code, const gf_node *target)
{
    GF_EACH_NODE (each, code)
        if (each->role == GF_AS_TARGET && gf_variable_of(each) == target->variable)
            return gf_write_at(each).value;
    return NULL;
}

/* Whether a refusal after `attempt` rests on the variable. */
static bool turns_away_on(const gf_node *target, const gf_node *attempt)
{
    GF_EACH_USE (use, target->variable->uses) {
        const gf_node *decision = use >= gf_node_end(attempt) ? gf_decision_of(use) : NULL;
        if (gf_node_is(decision, GF_IF))
            return gf_turns_away(gf_node_second(decision)) &&
                   !gf_speaks_of_refusal(
                       gf_exit_of(gf_node_child(gf_function_of(use)->node, GF_AS_BODY)));
    }
    return false;
}

/* The attempt stores its answer in a local, which the error leaves at a permissive value. */
static bool check_stored_answer(gf_suspects *suspects, const gf_node *handler,
                                const gf_node *attempt)
{
    bool in_check = gf_decides(gf_function_of(attempt)->node), stores = false;
    GF_EACH_NODE (target, gf_node_child(attempt, GF_AS_BODY)) {
        if (target->kind != GF_NAME || target->role != GF_AS_TARGET || target->variable == NULL)
            continue;
        const gf_node *source = gf_write_at(target).value, *call = gf_node_find(source, GF_CALL);
        /* `blocked = blocked or verdict.deny` */
        bool answer =
            (gf_node_tags(target) & GF_DENY) && gf_node_is(gf_last_value(target), GF_FALSE);
        bool gates = turns_away_on(target, attempt);
        call = call == NULL && answer ? first_work_in(attempt) : call;
        const gf_node *given = value_given(handler == attempt ? NULL : handler, target);
        const gf_node *value = given ? given : gf_last_value(target), *outcome = NULL;
        bool grant =
            gf_is_grant(target) || ((gf_node_tags(target) & GF_DENY) && gf_node_is_empty(given) &&
                                    !gf_node_is(given, GF_NONE));
        if (call == NULL || value == NULL ||
            !(in_check || grant || answer || gates || says_yes_for_person(source, given) ||
              check_call_in(source) || (gf_node_is(given, GF_STRING) && says_allow(given))))
            continue;
        stores |= given != NULL;
        if (grant && given && gf_is_wide(given) && (gf_node_tags(target) & GF_PLURAL))
            outcome = given;
        else if ((value->kind != GF_TRUE && says_allow(value)) ||
                 says_yes_for_person(source, given))
            outcome = value;
        else
            outcome = gf_failure_outcome(target, value, attempt);
        if (outcome != NULL) {
            report(suspects,
                   handler != attempt && gf_handler_expects_bad_value(handler) ? GF_POSSIBLE
                                                                               : GF_LIKELY,
                   handler, call, outcome);
            return true;
        }
    }
    return stores;
}

static bool raises_refusal(const gf_node *decision)
{
    const gf_node *exit = gf_exit_of(gf_node_second(decision));
    return gf_node_is(exit, GF_RAISE) && (gf_node_tags(gf_node_first(exit)) & GF_DENY);
}

/* A check that stands alone, or an `if` that refuses, with nothing after it that the same error
 * would skip. */
static const gf_node *enforcement_in(const gf_node *body)
{
    bool in_check = gf_decides(gf_function_of(body)->node);
    const gf_node *found = NULL;
    GF_EACH_CHILD (statement, body) {
        const gf_node *test = gf_node_child(statement, GF_AS_TEST);
        bool refuses = statement->kind == GF_IF &&
                       gf_verdict_at_exit(gf_node_child(statement, GF_AS_BODY)) == GF_REFUSES;
        const gf_node *result = gf_variable_of(test) && (gf_node_tags(test) & GF_DENY)
                                    ? gf_node_find(body, GF_CALL)
                                    : NULL;
        if (statement->kind == GF_IF && result &&
            gf_node_is(gf_exit_of(gf_node_second(statement)), GF_RETURN))
            found = result;
        else if (statement->kind == GF_CALL && gf_is_check(statement))
            found = statement;
        else if (refuses && check_call_in(test))
            found = check_call_in(test);
        else if ((refuses &&
                  (in_check || gf_is_grant(gf_container_of(test)) || raises_refusal(statement) ||
                   gf_turns_away(gf_node_second(statement)))) ||
                 (in_check && statement->kind == GF_RETURN))
            found = gf_node_find(body, GF_CALL);
        else if (!in_check)
            found = NULL;
    }
    return found;
}

static bool answers_by_raising(const gf_node *function)
{
    GF_EACH_NODE (each, function)
        if (each->kind == GF_RETURN && gf_verdict_of(gf_node_first(each)) == GF_ALLOWS)
            return false;
    return gf_node_find(function, GF_RAISE) != NULL || (gf_node_tags(function) & GF_VERIFY);
}

/* The check in an attempt, if one handler turns its exception into a refusal. */
static const gf_node *check_that_raises(const gf_node *attempt)
{
    GF_EACH_CHILD (handler, attempt)
        if (handler->kind == GF_CATCH &&
            gf_speaks_of_refusal(gf_exit_of(gf_node_child(handler, GF_AS_BODY))))
            return check_call_in(gf_node_child(attempt, GF_AS_BODY));
    return NULL;
}

/* The error is swallowed, and with it the refusal that the attempt might have made. */
static void check_swallowed(gf_suspects *suspects, const gf_node *handler, const gf_node *attempt,
                            const gf_node *exit)
{
    const gf_node *body = gf_node_child(attempt, GF_AS_BODY), *check = enforcement_in(body);
    const gf_node *function = gf_function_of(attempt)->node;
    const gf_node *next = exit ? exit : gf_statement_after(attempt);
    /* The last of several tries. */
    if (next == NULL && gf_node_is(gf_exit_of(body), GF_RETURN))
        next = gf_statement_after(gf_node_above(attempt, GF_LOOP));
    if (check == NULL && !gf_node_find(handler, GF_ASSIGN))
        check = check_that_raises(attempt);
    /* The refusal may wait in the `else`, which an error skips too. */
    const gf_node *onward = gf_node_child(attempt, GF_AS_ELSE), *last = NULL;
    GF_EACH_CHILD (statement, onward)
        last = statement;
    if (onward != NULL)
        check = gf_node_is(last, GF_IF) && gf_turns_away(gf_node_second(last)) ? first_work_in(body)
                                                                               : NULL;
    if (check == NULL || gf_handler_expects_bad_value(handler) ||
        (exit == NULL && gf_node_find(handler, GF_RETURN) && gf_speaks_of_refusal(handler)) ||
        gf_verdict_at_exit(next) == GF_REFUSES)
        return;
    bool open = next != NULL && exit == NULL;
    if (gf_decides(function)) {
        bool ends = next == NULL ||
                    (next->kind == GF_RETURN && (next->size == 1 || next[1].kind == GF_NONE));
        open = gf_verdict_at_exit(next) == GF_ALLOWS ||
               (ends && answers_by_raising(function) && !gf_node_is(gf_exit_of(body), GF_RETURN));
    }
    if (open)
        report(suspects, GF_LIKELY, handler, check, next);
}

/* `permissions()`, or `tools_for(user)` */
static bool lists_grant(const gf_node *function)
{
    gf_tags tags = gf_node_tags(function);
    return (gf_tags_name_grant(tags) && (tags & GF_PLURAL)) ||
           ((tags & GF_TOOL) && gf_parameter_with(function->function, GF_SESSION | GF_SCOPE));
}

static bool awaits_approval(const gf_node *attempt)
{
    GF_EACH_NODE (each, gf_node_find(attempt, GF_RETURN))
        if (each->kind == GF_CALL && (gf_node_tags(each) & GF_AUTH) &&
            (gf_node_tags(each) & (GF_PROMPT | GF_REQUEST)))
            return true;
    return false;
}

/* `token_active(token) -> bool` */
static bool vouches_for_secret(const gf_node *function)
{
    gf_tags tags = gf_node_tags(function);
    return (tags & GF_SECRET) && (tags & (GF_CURRENT | GF_SAFE)) && !(tags & GF_ENTER) &&
           gf_parameter_with(function->function, GF_SECRET);
}

/* A stand-in for a check that could not be imported, which says yes to everything. */
static const gf_node *permissive_stub_in(const gf_node *handler)
{
    GF_EACH_CHILD (each, gf_node_child(handler, GF_AS_BODY))
        if (each->kind == GF_FUNCTION && gf_is_check(each) &&
            gf_verdict_at_exit(gf_node_first(gf_node_child(each, GF_AS_BODY))) == GF_ALLOWS)
            return each;
    return NULL;
}

/* The same call again, with `verify=False`. */
static const gf_node *unverified_retry(const gf_node *handler, const gf_node *call)
{
    GF_EACH_NODE (each, handler) {
        const gf_node *option = each->kind == GF_FALSE ? gf_node_parent(each) : NULL;
        const gf_node *again = gf_node_above(option, GF_CALL);
        if (again && gf_node_same(again + 1, call + 1) &&
            strstr(gf_node_text(gf_node_is(option, GF_PAIR) ? gf_node_first(option) : option),
                   "verify"))
            return again;
    }
    return NULL;
}

/* An error that means "no such value" is often expected, but a check should not pass what it
 * cannot parse. */
static gf_level level_of_yes(const gf_node *handler, const gf_node *answer)
{
    if (!gf_handler_expects_bad_value(handler))
        return GF_CERTAIN;
    bool unparsed =
        gf_node_named(gf_node_find(gf_node_child(handler, GF_AS_VALUE), GF_NAME), "ValueError");
    return unparsed && gf_node_is(answer, GF_TRUE) &&
                   gf_is_named_check(gf_function_of(handler)->node) &&
                   gf_node_is(gf_exit_of(gf_node_child(gf_node_parent(handler), GF_AS_BODY)),
                              GF_RETURN)
               ? GF_LIKELY
               : GF_POSSIBLE;
}

/* A `return` in a `finally` drops the error. */
static void check_finally(gf_suspects *suspects, const gf_node *attempt)
{
    const gf_node *cleanup = gf_node_child(attempt, GF_AS_FINALLY), *exit = gf_exit_of(cleanup);
    const gf_node *call = exit ? first_work_in(gf_node_child(attempt, GF_AS_BODY)) : NULL;
    if (call == NULL || exit->kind != GF_RETURN || !gf_decides(gf_function_of(attempt)->node))
        return;
    if (gf_verdict_of(gf_node_first(exit)) == GF_ALLOWS ||
        gf_verdict_of(gf_value_before(gf_node_first(exit), attempt)) == GF_ALLOWS)
        report(suspects, GF_LIKELY, cleanup, call, exit);
}

static void check_handler(gf_suspects *suspects, const gf_node *handler)
{
    const gf_node *attempt = gf_node_parent(handler), *body = gf_node_child(attempt, GF_AS_BODY);
    const gf_node *function = gf_function_of(handler)->node, *call = first_work_in(body);
    const gf_node *exit = gf_exit_of(gf_node_child(handler, GF_AS_BODY));
    const gf_node *answer = gf_node_is(exit, GF_RETURN) ? gf_node_first(exit) : NULL;
    const gf_node *rest = gf_statement_after(attempt);
    const gf_node *listed =
        gf_node_is(rest, GF_RETURN) ? gf_container_of(gf_node_first(rest)) : NULL;
    /* With no deny-list to look in, the answer is "not on it". */
    if (listed && (gf_label_tags(listed) & GF_DENY) && rest[1].op == GF_OP_IN &&
        gf_node_is(answer, GF_FALSE) && !gf_handler_expects_bad_value(handler) &&
        !gf_is_check(function)) {
        report(suspects, GF_LIKELY, handler, listed, exit);
        return;
    }
    const gf_node *stub = gf_node_is(call, GF_IMPORT) ? permissive_stub_in(handler) : NULL;
    if (stub != NULL) {
        report(suspects, GF_LIKELY, handler, call, stub);
        return;
    }
    /* A person who is asked may overrule the check. */
    if (call == NULL || gf_node_find(handler, GF_RAISE) ||
        (gf_node_all_tags(handler) & GF_PROMPT && gf_node_find(handler, GF_IF)))
        return;
    if ((rest = unverified_retry(handler, call)) != NULL) {
        report(suspects, GF_LIKELY, handler, call, rest);
        return;
    }
    const gf_node *check = check_call_in(gf_node_find(body, GF_RETURN));
    gf_tags tags = gf_node_tags(function);
    if (gf_verdict_of(answer) == GF_ALLOWS &&
        (gf_decides(function) || says_allow(answer) || (check && !gf_is_inverted(check)) ||
         awaits_approval(body) || (gf_node_is(answer, GF_TRUE) && vouches_for_secret(function))))
        report(suspects, level_of_yes(handler, answer), handler, check ? check : call, exit);
    else if ((lists_grant(function) && gf_is_wide(answer)) ||
             (gf_verdict_of(answer) != GF_REFUSES &&
              gf_handler_skips_to_success(attempt, answer)) ||
             (gf_tags_name_grant(tags) && gf_node_is(answer, GF_STRING) &&
              gf_node_named(answer, "admin root superuser owner")))
        report(suspects, GF_LIKELY, handler, call, exit);
    else if ((rest = gf_handler_outcome_elsewhere(handler, exit)) != NULL)
        report(suspects, GF_LIKELY, handler, call, rest);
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

static void check_failure(gf_suspects *suspects, gf_failure failure)
{
    if (failure.decision != NULL)
        report(suspects, GF_LIKELY, failure.decision, failure.source, failure.outcome);
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    if (node->kind == GF_CATCH)
        check_handler(suspects, node);
    else if (node->kind == GF_TRY)
        check_finally(suspects, node);
    else if (node->kind == GF_WITH)
        check_suppressed(suspects, node);
    else if (node->kind == GF_SWITCH)
        check_failure(suspects, gf_failure_of_switch(node));
    else if (gf_node_calls(node, "gather"))
        check_failure(suspects, gf_failure_of_gathered(node));
    else
        check_failure(suspects, node->kind == GF_IF ? gf_failure_of_status(node)
                                                    : gf_failure_of_result(node));
}

const gf_static_rule gf_rule_fail_open = {"fail-open",
                                          GF_KIND(GF_CATCH) | GF_KIND(GF_TRY) | GF_KIND(GF_IF) |
                                              GF_KIND(GF_WITH) | GF_KIND(GF_SWITCH) |
                                              GF_KIND(GF_CALL),
                                          check};
