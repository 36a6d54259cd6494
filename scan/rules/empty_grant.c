/* empty-grant-widened: assumes that a tested allow-list is empty, and follows the way that the
 * code then takes. */
#include "scan/facts/assume.h"
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/checks.h"
#include "scan/rules/rules.h"

/* Whether `node` is the grant, or a collection made from it. */
static bool stands_for(const gf_node *node, const gf_node *grant)
{
    node = gf_unwrap(node);
    grant = gf_unwrap(grant);
    return node &&
           (gf_node_same(node, grant) || gf_node_same(node, gf_unwrap(gf_last_value(grant))) ||
            (gf_last_value(node) && gf_flows_from(node, gf_variable_of(grant))));
}

static const gf_node *membership_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code)
        if ((each->op == GF_OP_IN || each->op == GF_OP_NOT_IN) && gf_container_of(each) &&
            each[1].kind != GF_STRING && stands_for(gf_container_of(each), grant))
            return each;
    return NULL;
}

static bool is_iterated(const gf_node *code, const gf_node *list)
{
    GF_EACH_NODE (each, code)
        if ((each->role == GF_AS_VALUE && gf_node_parent(each)->kind == GF_LOOP) ||
            gf_node_calls(gf_node_parent(each), "join"))
            if (gf_node_same(gf_unwrap(each), gf_unwrap(list)))
                return true;
    return false;
}

/* Whatever it is called, a list is a grant if a permission check admits only its members. */
static bool acts_as_grant(const gf_node *list)
{
    const gf_node *function = gf_function_of(list)->node;
    if ((gf_label_tags(list) & GF_DENY) || gf_variable_of(gf_node_root(list)) == NULL ||
        !(gf_is_check(function) || (gf_label_tags(list) & GF_PLURAL)))
        return false;
    const gf_node *test = membership_in(function, list);
    return test && gf_verdict_when(test) == GF_ALLOWS &&
           (gf_is_check(function) ||
            (gf_node_is(gf_decision_of(test), GF_IF) &&
             gf_speaks_of_refusal(gf_exit_of(gf_node_second(gf_decision_of(test))))));
}

/* What `list` was cut down from, if it is an intersection or a filter of `whole`. */
static bool is_cut_from(const gf_node *list, const gf_node *whole)
{
    const gf_node *made = gf_unwrap(gf_last_value(list) ? gf_last_value(list) : list);
    const gf_node *left = gf_node_first(made), *right = gf_node_second(made);
    if (gf_node_is(made, GF_COMPREHENSION) && gf_node_child(made, GF_AS_TEST))
        left = right = gf_node_child(gf_node_find(made, GF_LOOP), GF_AS_VALUE);
    else if (gf_node_calls(made, "intersection"))
        left = gf_call_receiver(made);
    else if (!gf_node_is(made, GF_BINARY) || made->op != GF_OP_INTERSECT)
        return false;
    return gf_node_same(gf_unwrap(left), gf_unwrap(whole)) ||
           gf_node_same(gf_unwrap(right), gf_unwrap(whole));
}

static bool names_tools(const gf_node *node)
{
    gf_tags tags = gf_label_tags(node);
    return (tags & GF_TOOL) && (tags & GF_PLURAL) && !(tags & (GF_DENY | GF_DEMAND | GF_COUNTED));
}

/* Tools that a caller asks for, or that are picked by name: a grant with no word to say so. */
static bool is_choice_of_tools(const gf_node *node)
{
    const gf_node *made = gf_last_value(node), *function = gf_function_of(node)->node;
    if (gf_node_is(made, GF_COMPREHENSION)) {
        const gf_node *test = gf_node_child(made, GF_AS_TEST);
        return gf_container_of(test) && test->op == GF_OP_IN &&
               !gf_node_find(gf_container_of(test), GF_STRING) &&
               names_tools(gf_node_child(gf_node_find(made, GF_LOOP), GF_AS_VALUE));
    }
    if (gf_parameter_behind(node) == NULL && !gf_node_is_self(gf_node_root(node)))
        return false;
    gf_tags tags = gf_label_tags(node);
    if (names_tools(node))
        return true;
    const gf_node *test = (tags & (GF_SELECT | GF_LABEL)) && !(tags & (GF_DENY | GF_SESSION))
                              ? membership_in(function, node)
                              : NULL;
    const gf_node *loop = gf_node_above(test, GF_COMPREHENSION)
                              ? gf_node_above(test, GF_COMPREHENSION)
                              : gf_node_above(test, GF_LOOP);
    return loop && (gf_node_all_tags(loop) & GF_TOOL) &&
           (gf_node_tags(test + 1) & (GF_LABEL | GF_TOOL));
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
        return acts_as_grant(node) || is_choice_of_tools(node);
    const gf_node *function = gf_function_of(node)->node, *made = gf_last_value(node);
    return (tags & GF_PLURAL) || (gf_label_tags(made) & GF_PLURAL) || gf_node_is(made, GF_BINARY) ||
           gf_node_is(gf_unwrap(made), GF_COMPREHENSION) ||
           gf_node_is(gf_unwrap(node), GF_BINARY) || membership_in(function, node) ||
           is_iterated(function, node);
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
        if (gf_node_is(gf_decision_of(each), GF_LOOP) && gf_node_same(each, count))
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
                       each == gf_last_value(node));
        if (masked || (each->kind == GF_NAME && (tags & GF_CAPITALS) && (tags & GF_WIDE) &&
                       (tags & (GF_GRANT | GF_ALLOW)) && !(tags & GF_PLURAL)))
            return true;
    }
    return gf_node_named(node, "mask bits");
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
    bool named = gf_tags_name_grant(tags) || gf_is_grant(node);
    /* `nallowed` */
    if (!named && !(gf_is_check(gf_function_of(node)->node) && !(tags & GF_DENY)))
        return (gf_known){0};
    bool first = node->kind == GF_INDEX && gf_node_is_empty(gf_node_second(node));
    if ((named && (first || (gf_node_tags(node) & GF_COUNTED))) || bounds_loop(node) ||
        (named && node->kind != GF_BINARY && is_mask(node)))
        return (gf_known){first ? GF_AN_EMPTY : GF_A_NUMBER, 0};
    return (gf_known){is_list_head(node) ? GF_A_NONE : GF_ANYTHING, 0};
}

static gf_known assume_empty(const gf_node *node, const void *subject)
{
    (void)subject;
    if (gf_node_in_c(node))
        return assume_in_c(node);
    return (gf_known){is_python_list(node) ? GF_AN_EMPTY : GF_ANYTHING, 0};
}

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
    gf_claim claim = {level, at, grant,
                      variable && variable->storage == GF_LOCAL ? variable : NULL};
    if (level == GF_LIKELY && !gf_node_in_c(at))
        claim.cause = gf_function_of(at)->module;
    gf_finding *finding = gf_suspect_add(suspects, claim, "when `%s` is empty, %s",
                                         gf_spelled(suspects, gf_unwrap(grant)), outcome);
    gf_relate(finding, where, "the empty case leads here");
}

/* Whether `code` narrows `whole` by the grant. */
static bool filters(const gf_node *code, const gf_node *whole, const gf_node *grant)
{
    whole = gf_unwrap(whole);
    GF_EACH_NODE (each, gf_node_is_literal(whole) ? NULL : code) {
        const gf_node *source = gf_node_child(each, GF_AS_VALUE);
        if (each->kind == GF_LOOP && gf_node_same(gf_unwrap(source), whole)) {
            const gf_node *parent = gf_node_parent(each);
            const gf_node *test =
                membership_in(parent->kind == GF_COMPREHENSION ? parent : each, grant);
            if (test != NULL && gf_verdict_when(test) != GF_REFUSES)
                return true;
        }
        if (each->op != GF_OP_INTERSECT && !gf_node_calls(each, "intersection intersection_update"))
            continue;
        const gf_node *left = each->kind == GF_CALL ? gf_call_receiver(each) : gf_node_first(each);
        const gf_node *right = gf_node_second(each);
        if ((gf_node_same(gf_unwrap(left), whole) && stands_for(right, grant)) ||
            (gf_node_same(gf_unwrap(right), whole) && stands_for(left, grant)))
            return true;
    }
    return false;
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

/* Judges `value` as what is used in place of an empty grant. */
static bool check_substitute(gf_suspects *suspects, const gf_node *at, const gf_node *grant,
                             const gf_node *value)
{
    const gf_node *bare = gf_unwrap(value);
    if (value == NULL || gf_node_same(bare, gf_unwrap(grant)))
        return false;
    bool all_tools = (gf_label_tags(bare) & GF_TOOL) && (gf_label_tags(bare) & GF_PLURAL) &&
                     !gf_is_grant(bare) && gf_node_is_self(gf_node_root(bare));
    /* A mere choice of tools may well have a default; it is a fault only if that is all of them. */
    bool named = gf_is_grant(grant) || gf_node_in_c(grant);
    bool wide =
        gf_is_wide(value) &&
        (named || ((gf_node_all_tags(value) & GF_WIDE) && (gf_node_all_tags(value) & GF_TOOL)));
    if (filters(gf_function_of(at)->node, value, grant) || is_cut_from(grant, value))
        report(suspects, GF_CERTAIN, at, grant, "nothing is filtered out", value);
    else if (wide || (all_tools && named))
        report(suspects,
               is_about_tools(grant) ? GF_CERTAIN
               : is_curated(value)   ? GF_POSSIBLE
                                     : GF_LIKELY,
               at, grant, "a wider default takes its place", value);
    else if (value->kind == GF_NONE && named && is_about_tools(grant) && at->kind != GF_IF)
        report(suspects, gf_node_is(gf_node_parent(at), GF_KEYWORD) ? GF_LIKELY : GF_POSSIBLE, at,
               grant, "it becomes None, which means no restriction", value);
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

/* `needed <= grant`, `grant & needed` or `grant.issuperset(needed)` */
static bool is_compared(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        bool by_method = gf_node_calls(each, "issubset issuperset isdisjoint intersection");
        if (by_method || each->op == GF_OP_AT_MOST || each->op == GF_OP_AT_LEAST ||
            each->op == GF_OP_INTERSECT)
            if (stands_for(by_method ? gf_call_receiver(each) : gf_node_first(each), grant) ||
                stands_for(gf_node_second(each), grant))
                return true;
    }
    return false;
}

static bool check_taken(gf_suspects *suspects, const fork *way)
{
    const gf_node *function = gf_function_of(way->decision)->node, *exit = gf_exit_of(way->taken);
    bool used = membership_in(function, way->grant) || is_compared(function, way->grant);
    bool decides =
        used || gf_node_in_c(function) ||
        (gf_is_grant(way->grant) && (gf_is_check(function) || is_iterated(function, way->grant)));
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
        bool replaces = target && (gf_node_same(target, gf_unwrap(way->grant)) ||
                                   assigns(way->skipped, target) ||
                                   (gf_node_in_c(each) && gf_is_grant(target)));
        if (replaces &&
            check_substitute(suspects, way->decision, way->grant, gf_node_child(each, GF_AS_VALUE)))
            return true;
    }
    return false;
}

static bool mentions(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code)
        if (gf_node_same(each, gf_unwrap(grant)))
            return true;
    return false;
}

/* The test by which `code` turns away what is not in the grant. */
static const gf_node *refusal_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        bool by_call = (each->kind == GF_CALL || each->op == GF_OP_INTERSECT) &&
                       gf_is_affirmed(each) == gf_node_named(each, "isdisjoint") &&
                       (!gf_node_named(each, "all") || gf_decides(gf_function_of(each)->node)) &&
                       !gf_node_named(each, "isinstance len bool") && gf_node_second(each) &&
                       (gf_node_in_c(each) || mentions(each, grant));
        if (by_call ? !gf_tags_name_grant(gf_node_all_tags(each))
                    : membership_in(gf_container_of(each) ? each : NULL, grant) != each ||
                          gf_is_affirmed(each) == (each->op == GF_OP_IN))
            continue;
        const gf_node *decision = gf_decision_of(each);
        const gf_node *body = gf_node_child(decision, GF_AS_BODY);
        if (gf_node_is(decision, GF_IF) && gf_exit_of(body) &&
            gf_verdict_at_exit(body) != GF_ALLOWS)
            return each;
    }
    return NULL;
}

/* `tools = [t for t in tools if t in grant]`, or the grant passed on as an option. */
static const gf_node *restriction_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        gf_write write = gf_variable_of(each) ? gf_write_at(each) : (gf_write){0};
        if (write.at == NULL || write.at->kind == GF_LOOP)
            continue;
        bool queries = write.whole && gf_node_is(write.value, GF_CALL) &&
                       (gf_node_tags(write.value) & GF_NARROW) &&
                       gf_node_same(gf_node_root(write.value), each);
        if (filters(write.at, each, grant) || (queries && mentions(write.value, grant)))
            return write.at;
        const gf_node *option = write.key ? write.key : gf_node_find(write.value, GF_STRING);
        gf_tags tags = gf_node_is(option, GF_STRING) ? gf_node_tags(option) : 0;
        bool is_option = write.key || *gf_node_text(option) == '-';
        if (!write.whole && is_option && (tags & (GF_ALLOW | GF_SELECT | GF_TOOL)) &&
            (gf_label_tags(grant) & (GF_ALLOW | GF_TOOL)) && gf_is_grant(grant) &&
            gf_flows_from(write.value, gf_variable_of(gf_node_root(grant))))
            return write.at;
    }
    return NULL;
}

static void check_skipped(gf_suspects *suspects, const fork *way)
{
    const gf_node *exit = gf_exit_of(way->taken), *found = NULL;
    if (exit != NULL) {
        /* A check that refuses by raising allows by returning. */
        const gf_node *function = gf_function_of(exit)->node;
        found = exit->kind == GF_RETURN && (exit->size == 1 || exit[1].kind == GF_NONE)
                    ? refusal_in(function, way->grant)
                    : NULL;
        if (found > exit && gf_verdict_when(found) == GF_ALLOWS &&
            gf_verdict_at_exit(gf_node_second(gf_decision_of(found))) == GF_REFUSES &&
            (gf_container_of(found) || gf_decides(function)) &&
            gf_verdict_at_exit(way->taken) == GF_UNDECIDED)
            report(suspects, GF_CERTAIN, way->decision, way->grant, "the check is skipped", exit);
    } else if ((found = refusal_in(gf_node_child(way->decision, GF_AS_TEST), way->grant)) ||
               (found = refusal_in(way->skipped, way->grant))) {
        /* Quietly passing over other channels or events is routing, as often as it is a refusal. */
        const gf_node *body = gf_node_second(gf_decision_of(found));
        bool guards = gf_verdict_at_exit(body) == GF_REFUSES || gf_node_in_c(found) ||
                      ((gf_label_tags(way->grant) | gf_node_all_tags(found)) &
                       (GF_TOOL | GF_CALLER | GF_GRANT)) ||
                      !gf_is_grant(way->grant);
        report(suspects, guards ? GF_LIKELY : GF_POSSIBLE, way->decision, way->grant,
               "the check is skipped", NULL);
    } else if (way->taken == NULL && restriction_in(way->skipped, way->grant)) {
        report(suspects, GF_LIKELY, way->decision, way->grant, "no restriction is applied", NULL);
    }
}

/* An earlier test may have dealt with the empty list already. */
static bool is_ruled_out(const gf_node *at, const gf_node *grant)
{
    for (const gf_node *each = gf_function_of(at)->node; each < at; each++) {
        gf_assumption empty = {.of = assume_empty};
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
    gf_assumption empty = {.of = assume_empty};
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
    gf_assumption empty = {.of = assume_empty};
    gf_truth truth = gf_assume(&empty, first);
    if (empty.tested == NULL || is_ruled_out(either, empty.tested))
        return;
    const gf_node *decision = gf_decision_of(either), *member = membership_in(second, empty.tested);
    bool admits = member
                      ? member->op == GF_OP_IN
                      : gf_node_is(second, GF_CALL) && gf_is_check(gf_function_of(either)->node) &&
                            !gf_is_inverted(gf_function_of(either)->node);
    if (truth == GF_HOLDS && admits &&
        !(gf_node_is(decision, GF_IF) && gf_exit_of(gf_node_second(decision))))
        report(suspects, GF_CERTAIN, either, empty.tested, "everything is allowed", NULL);
    else if (truth == GF_FAILS && decision == NULL && !gf_node_is(second, GF_STRING))
        check_substitute(suspects, either, empty.tested, second);
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    (node->kind == GF_OR ? check_either : check_decision)(suspects, node);
}

const gf_static_rule gf_rule_empty_grant = {
    "empty-grant-widened", GF_KIND(GF_IF) | GF_KIND(GF_CHOICE) | GF_KIND(GF_OR), check};
