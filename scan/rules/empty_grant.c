/* empty-grant-widened: assumes that a tested allow-list is empty, and follows the way that the
 * code then takes. */
#include <string.h>

#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/lists.h"
#include "scan/facts/narrowing.h"
#include "scan/rules/rules.h"

static void report(gf_suspects *suspects, gf_level level, const gf_node *at, const gf_node *grant,
                   const char *outcome, const gf_node *where)
{
    const gf_variable *variable = gf_variable_of(grant);
    /* Of `is_empty(&list)` and `count(list)`, the list. */
    if (gf_node_in_c(grant) && grant->kind == GF_CALL && gf_node_second(grant))
        grant = gf_node_is(gf_node_second(grant), GF_BINARY) ? gf_node_second(grant) + 1
                                                             : gf_node_second(grant);
    /* What only a command line reaches is its user's own choice. */
    if ((level == GF_LIKELY || !gf_is_grant(grant)) && gf_function_of(at)->calls &&
        gf_runs_at_startup(gf_function_of(at)))
        level = GF_POSSIBLE;
    /* What is only shown to a person grants nothing. */
    if ((gf_node_tags(gf_function_of(at)->node) & (GF_DISPLAY | GF_TOOL)) == GF_DISPLAY)
        level = GF_POSSIBLE;
    gf_claim claim = {level, at, grant,
                      variable && variable->storage == GF_LOCAL ? variable : NULL};
    if (level == GF_LIKELY && !gf_node_in_c(at))
        claim.cause = gf_function_of(at)->module;
    gf_finding *finding = gf_suspect_add(suspects, claim, "when `%s` is empty, %s",
                                         gf_spelled(suspects, gf_unwrap(grant)), outcome);
    gf_relate(finding, where, "the empty case leads here");
    if (!gf_node_within(grant, at))
        gf_relate(finding, grant, "tested here");
}

static bool is_about_tools(const gf_node *grant)
{
    return ((gf_label_tags(grant) | gf_node_all_tags(gf_last_value(grant))) & GF_TOOL) != 0;
}

/* A default list of scopes or hosts is seldom all of them. */
static bool is_curated(const gf_node *value)
{
    return (gf_node_all_tags(value) & (GF_DEFAULT | GF_WIDE | GF_TOOL | GF_CAPITALS)) ==
           (GF_DEFAULT | GF_CAPITALS);
}

/* Whether the variable that takes `value` is asked anywhere if it is None. */
static bool is_tested_for_none(const gf_node *value)
{
    GF_EACH_USE (call,
                 gf_node_parent(value)->kind == GF_RETURN ? gf_function_of(value)->calls : NULL)
        if (call->role == GF_AS_VALUE && is_tested_for_none(call))
            return true;
    const gf_variable *variable =
        value->role == GF_AS_VALUE ? gf_variable_of(gf_node_first(gf_node_parent(value))) : NULL;
    GF_EACH_USE (use, variable ? variable->uses : NULL)
        if (gf_node_parent(use)->kind == GF_BINARY && gf_node_is(gf_node_next(use), GF_NONE))
            return true;
    return false;
}

/* The name of the option, key or field that `value` is handed on under. */
static gf_tags tags_of_destination(const gf_node *value)
{
    const gf_node *parent = gf_node_parent(value), *target = gf_node_child(parent, GF_AS_TARGET);
    if (parent->kind == GF_KEYWORD)
        return gf_node_tags(parent);
    if (parent->kind == GF_RETURN)
        return gf_node_tags(gf_function_of(parent)->node) & (GF_GRANT | GF_ALLOW);
    return gf_node_is(target, GF_NAME) ? 0 : gf_label_tags(target);
}

static bool is_returned(const gf_node *grant)
{
    GF_EACH_USE (use, gf_variable_of(grant) ? grant->variable->uses : NULL)
        if (gf_node_parent(use)->kind == GF_RETURN)
            return true;
    return false;
}

/* `return settings.allow_all` asks; it does not assume. */
static bool is_opt_in(const gf_node *value)
{
    bool compares =
        value->kind == GF_BINARY && value->op >= GF_OP_EQUAL && value->op <= GF_OP_NOT_IN;
    gf_tags tags = gf_node_all_tags(value);
    const gf_node *function = gf_function_of(value)->node;
    return compares || ((tags & (GF_ALLOW | GF_DEFAULT)) &&
                        (gf_decides(function) || (gf_parameter_of(value) && !(tags & GF_PLURAL))));
}

/* `child.tools or parent.tools` */
static bool inherits_tools(const gf_node *grant, const gf_node *value)
{
    return grant->kind == GF_FIELD && value->kind == GF_FIELD && grant->name == value->name &&
           gf_list_names_tools(grant) &&
           ((gf_node_tags(value + 1) & GF_DEFAULT) || gf_node_named(value + 1, "parent"));
}

/* Judges `value` as what is used in place of an empty grant. */
static bool check_substitute(gf_suspects *suspects, const gf_node *at, const gf_node *grant,
                             const gf_node *value)
{
    const gf_node *bare = gf_unwrap(value);
    if (value == NULL || gf_node_same(bare, gf_unwrap(grant)) || is_opt_in(bare))
        return false;
    bool all_tools = (gf_label_tags(bare) & GF_TOOL) && (gf_label_tags(bare) & GF_PLURAL) &&
                     !gf_is_grant(bare) && gf_node_is_self(gf_node_root(bare));
    /* Of two separate allow-lists, the other one still holds. */
    bool still_limited = gf_last_value(bare) && (gf_node_tags(bare) & GF_ALLOW) &&
                         gf_node_is(gf_last_value(grant), GF_CALL) && !is_about_tools(grant) &&
                         !gf_list_is_cut_from(grant, value);
    /* A mere choice of tools may well have a default; it is a fault only if that is all of them. */
    bool named = gf_is_grant(grant) || gf_node_in_c(grant) || gf_list_is_narrowed(grant);
    bool wide = gf_is_wide(value) && (named || ((gf_node_all_tags(value) & GF_WIDE) &&
                                                (gf_node_all_tags(value) & (GF_TOOL | GF_SERVER))));
    /* `account.buckets or store.list_buckets()` */
    wide |= (gf_node_tags(bare) & (GF_WIDE | GF_LISTING)) && !(gf_node_tags(bare) & GF_DEFAULT) &&
            gf_is_callers_list(grant);
    if (gf_narrowing_filters(gf_function_of(at)->node, value, grant) ||
        gf_list_is_cut_from(grant, value))
        report(suspects, still_limited ? GF_POSSIBLE : GF_CERTAIN, at, grant,
               "nothing is filtered out", value);
    else if (wide || (all_tools && named))
        report(suspects,
               is_about_tools(grant) ? GF_CERTAIN
               : is_curated(value)   ? GF_POSSIBLE
                                     : GF_LIKELY,
               at, grant, "a wider default takes its place", value);
    else if (!gf_node_is_literal(value) && value->kind != GF_COLLECTION &&
             value->kind != GF_INDEX && at->kind == GF_IF && gf_list_is_narrowed(grant) &&
             (gf_node_parent(value)->kind == GF_ASSIGN ||
              (gf_parameter_of(value) && is_returned(grant))))
        report(suspects, GF_LIKELY, at, grant, "another list takes its place", value);
    else if (at->kind == GF_OR &&
             (inherits_tools(grant, bare) ||
              (named && gf_list_names_tools(grant) && gf_list_names_tools(value) &&
               gf_is_grant(value) && bare->kind == GF_FIELD)))
        report(suspects, GF_LIKELY, at, grant, "another grant takes its place", value);
    else if (gf_node_is_empty(value) && at->kind == GF_CHOICE && at->role == GF_AS_VALUE &&
             ((gf_node_tags(gf_node_first(gf_node_parent(at))) | tags_of_destination(at)) &
              GF_NARROW) &&
             (value->kind == GF_NONE || gf_node_find(at, GF_PAIR)) &&
             (named || gf_is_callers_list(grant)))
        report(suspects, GF_LIKELY, at, grant, "no restriction is applied", value);
    else if (value->kind == GF_NONE && named && at->kind != GF_IF &&
             (is_about_tools(grant) || is_tested_for_none(at)) &&
             gf_tags_name_grant(gf_label_tags(grant) | tags_of_destination(at)))
        report(suspects,
               gf_node_is(gf_node_parent(at), GF_KEYWORD) ||
                       (tags_of_destination(at) & (GF_ALLOW | GF_SELECT)) || is_tested_for_none(at)
                   ? GF_LIKELY
                   : GF_POSSIBLE,
               at, grant, "it becomes None, which means no restriction", value);
    else
        return false;
    return true;
}

static bool assigns(const gf_node *code, const gf_node *target)
{
    GF_EACH_NODE (each, code)
        if (each->role == GF_AS_TARGET && gf_node_same(each, target))
            return true;
    return false;
}

typedef struct fork {
    const gf_node *decision, *grant;
    const gf_node *taken, *skipped; /* when the grant is empty; either may be NULL */
} fork;

static bool check_taken(gf_suspects *suspects, const fork *way)
{
    const gf_node *function = gf_function_of(way->decision)->node, *exit = gf_exit_of(way->taken);
    bool used =
        gf_list_membership_in(function, way->grant) || gf_list_is_compared(function, way->grant);
    bool decides = used || gf_node_in_c(function) ||
                   (gf_is_grant(way->grant) + gf_is_check(function) +
                    gf_list_is_iterated(function, way->grant)) >= 2;
    if (decides && gf_verdict_at_exit(way->taken) == GF_ALLOWS) {
        report(suspects, GF_CERTAIN, way->decision, way->grant, "everything is allowed", exit);
        return true;
    }
    if (gf_node_is(exit, GF_RETURN) && gf_verdict_at_exit(way->taken) != GF_REFUSES &&
        !gf_node_is(gf_node_first(exit), GF_STRING) &&
        check_substitute(suspects, way->decision, way->grant, gf_node_first(exit)))
        return true;
    GF_EACH_NODE (each, exit ? NULL : way->taken) {
        const gf_node *target = each->kind == GF_ASSIGN ? gf_node_first(each) : NULL;
        if (decides && gf_sets_answer_to_yes(target)) {
            report(suspects, GF_CERTAIN, way->decision, way->grant, "everything is allowed", each);
            return true;
        }
        bool replaces = target && (gf_node_same(target, gf_unwrap(way->grant)) ||
                                   assigns(way->skipped, target) ||
                                   (gf_node_in_c(each) && gf_is_grant(target)));
        if (replaces &&
            check_substitute(suspects, way->decision, way->grant, gf_node_child(each, GF_AS_VALUE)))
            return true;
    }
    return false;
}

static void check_skipped(gf_suspects *suspects, const fork *way)
{
    const gf_node *exit = gf_exit_of(way->taken), *found = NULL;
    if (exit != NULL) {
        /* A check that refuses by raising allows by returning. */
        const gf_node *function = gf_function_of(exit)->node;
        found = exit->kind == GF_RETURN && (exit->size == 1 || exit[1].kind == GF_NONE)
                    ? gf_narrowing_refusal_in(function, way->grant)
                    : NULL;
        if (found > exit && gf_verdict_when(found) == GF_ALLOWS &&
            gf_verdict_at_exit(gf_node_second(gf_decision_of(found))) == GF_REFUSES &&
            (gf_container_of(found) || gf_decides(function)) &&
            gf_verdict_at_exit(way->taken) == GF_UNDECIDED)
            report(suspects, GF_CERTAIN, way->decision, way->grant, "the check is skipped", exit);
    } else if (gf_node_find(way->taken, GF_RETURN) || gf_node_find(way->taken, GF_RAISE)) {
        return; /* the empty case has a check of its own */
    } else if ((found = gf_narrowing_refusal_in(gf_node_child(way->decision, GF_AS_TEST),
                                                way->grant)) ||
               (found = gf_narrowing_refusal_in(way->skipped, way->grant))) {
        /* Quietly passing over other channels or events is routing, as often as it is a refusal. */
        const gf_node *body = gf_node_second(gf_decision_of(found));
        bool guards = gf_verdict_at_exit(body) == GF_REFUSES || gf_node_in_c(found) ||
                      ((gf_label_tags(way->grant) | gf_node_all_tags(found)) &
                       (GF_TOOL | GF_CALLER | GF_GRANT)) ||
                      !gf_is_grant(way->grant);
        report(suspects, guards ? GF_LIKELY : GF_POSSIBLE, way->decision, way->grant,
               "the check is skipped", NULL);
    } else if (way->taken == NULL && gf_narrowing_restriction_in(way->skipped, way->grant)) {
        /* A local that says nothing of what it lists is as likely the caller's own search filter.
         */
        bool vague = gf_last_value(way->grant) &&
                     !(gf_label_tags(way->grant) & (GF_PLURAL | GF_TOOL | GF_GRANT));
        report(suspects, vague ? GF_POSSIBLE : GF_LIKELY, way->decision, way->grant,
               "no restriction is applied", NULL);
    }
}

/* An earlier test may have dealt with the empty list already. */
static bool is_ruled_out(const gf_node *at, const gf_node *grant)
{
    /* A list that was just set to "" leaves dead code, not a choice. */
    if (gf_node_is(gf_last_value(grant), GF_STRING) &&
        gf_node_next(gf_node_statement(gf_last_value(grant))) == at)
        return true;
    for (const gf_node *each = gf_function_of(at)->node; each < at; each++) {
        gf_assumption empty = {.of = gf_list_assume_empty};
        /* `if allowlist_is_missing(): refuse` */
        if (each->kind == GF_IF && gf_node_next(each) == at &&
            gf_node_is(gf_node_first(each), GF_CALL) && (gf_node_tags(each + 1) & GF_GRANT) &&
            (gf_node_tags(each + 1) & (GF_DEMAND | GF_VACANT)) &&
            gf_verdict_at_exit(gf_node_second(each)) == GF_REFUSES)
            return true;
        if (each->kind == GF_IF && gf_node_within(at, gf_node_parent(each)) &&
            !gf_node_within(at, gf_node_child(each, GF_AS_BODY)) &&
            gf_exit_of(gf_node_child(each, GF_AS_BODY)) &&
            gf_assume(&empty, gf_node_first(each)) == GF_HOLDS && gf_node_same(empty.tested, grant))
            return true;
    }
    return false;
}

static void check_decision(gf_suspects *suspects, const gf_node *decision)
{
    gf_assumption empty = {.of = gf_list_assume_empty};
    gf_truth truth = gf_assume(&empty, gf_node_child(decision, GF_AS_TEST));
    if (truth == GF_EITHER || empty.tested == NULL || is_ruled_out(decision, empty.tested))
        return;
    fork way = {decision, empty.tested,
                gf_node_child(decision, truth == GF_HOLDS ? GF_AS_BODY : GF_AS_ELSE),
                gf_node_child(decision, truth == GF_HOLDS ? GF_AS_ELSE : GF_AS_BODY)};
    if (decision->kind == GF_CHOICE) {
        if (gf_verdict_of(way.taken) == GF_ALLOWS && gf_is_check(gf_function_of(decision)->node))
            report(suspects, GF_CERTAIN, decision, way.grant, "everything is allowed", NULL);
        else if (!gf_node_is(way.taken, GF_STRING) && !gf_node_is(way.skipped, GF_STRING))
            check_substitute(suspects, decision, way.grant, way.taken);
        return;
    }
    fork onward = way;
    if (way.taken == NULL && gf_exit_of(way.skipped))
        onward.taken = gf_exit_of(gf_statement_after(decision));
    if (!check_taken(suspects, &onward))
        check_skipped(suspects, &way);
}

/* `grant or everything`, and `not grant or name in grant` */
static void check_either(gf_suspects *suspects, const gf_node *either)
{
    const gf_node *first = gf_node_first(either), *second = gf_node_second(either);
    gf_assumption empty = {.of = gf_list_assume_empty};
    gf_truth truth = gf_assume(&empty, first);
    /* `" ".join(scopes) or "*"` */
    if (gf_node_is(second, GF_STRING) && gf_node_named(second, "* all ALL") && gf_is_grant(first) &&
        gf_node_calls(first, "join") && strcmp(gf_node_text(gf_call_receiver(first)), ", ") != 0)
        report(suspects, GF_LIKELY, either, gf_node_second(first), "a wildcard takes its place",
               NULL);
    if (empty.tested == NULL || is_ruled_out(either, empty.tested))
        return;
    const gf_node *decision = gf_decision_of(either),
                  *member = gf_list_membership_in(second, empty.tested);
    bool admits =
        member ? member->op == GF_OP_IN
               : (gf_node_is(second, GF_CALL) || (gf_node_in_c(either) && decision == NULL)) &&
                     gf_is_check(gf_function_of(either)->node) &&
                     !gf_is_inverted(gf_function_of(either)->node);
    if (truth == GF_HOLDS && admits &&
        !(gf_node_is(decision, GF_IF) && gf_exit_of(gf_node_second(decision))))
        report(suspects, GF_CERTAIN, either, empty.tested, "everything is allowed", NULL);
    else if (truth == GF_FAILS && decision == NULL && !gf_node_is(second, GF_STRING))
        check_substitute(suspects, either, empty.tested, second);
}

/* `ok = not grant`, as the answer that a search of the grant starts from */
static void check_preset(gf_suspects *suspects, const gf_node *assignment)
{
    const gf_node *value = gf_node_child(assignment, GF_AS_VALUE);
    gf_assumption empty = {.of = gf_list_assume_empty};
    if (gf_is_answer(gf_node_first(assignment)) &&
        (gf_node_is(value, GF_NOT) || gf_node_is(value, GF_BINARY)) &&
        gf_decides(gf_function_of(assignment)->node) && gf_assume(&empty, value) == GF_HOLDS &&
        empty.tested != NULL && !is_ruled_out(assignment, empty.tested))
        report(suspects, GF_LIKELY, assignment, empty.tested, "everything is allowed", NULL);
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    if (node->kind == GF_ASSIGN)
        check_preset(suspects, node);
    else
        (node->kind == GF_OR ? check_either : check_decision)(suspects, node);
}

const gf_static_rule gf_rule_empty_grant = {
    "empty-grant-widened",
    GF_KIND(GF_IF) | GF_KIND(GF_CHOICE) | GF_KIND(GF_OR) | GF_KIND(GF_ASSIGN), check};
