/* empty-grant-widened: assumes that a tested allow-list is empty, and follows the way that the
 * code then takes. */
#include "scan/facts/assume.h"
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
        if (stands_for(gf_container_of(each), grant) && gf_node_first(each)->kind != GF_STRING)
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

static bool is_python_list(const gf_node *node)
{
    gf_tags tags = gf_label_tags(node);
    const gf_variable *variable = gf_variable_of(node);
    if ((tags & GF_ASK) || (gf_node_is(node, GF_CALL) && gf_is_check(node)) ||
        (variable && gf_node_named(gf_node_child(variable->definition, GF_AS_TYPE), "bool")) ||
        gf_node_is(variable ? variable->value : NULL, GF_FALSE))
        return false;
    if (!gf_is_grant(node))
        return acts_as_grant(node);
    const gf_node *function = gf_function_of(node)->node;
    return (tags & GF_PLURAL) || membership_in(function, node) || is_iterated(function, node) ||
           (gf_label_tags(gf_last_value(node)) & GF_PLURAL) ||
           gf_node_is(gf_last_value(node), GF_BINARY) || gf_node_is(gf_unwrap(node), GF_BINARY);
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

static gf_known assume_in_c(const gf_node *node)
{
    gf_tags tags = gf_node_all_tags(node);
    if (node->kind == GF_CALL && !(gf_node_tags(node) & GF_COUNTED))
        return (gf_known){0};
    bool named = gf_tags_name_grant(tags) || gf_is_grant(node);
    /* `nallowed` */
    if (!named && !(gf_is_check(gf_function_of(node)->node) && !(tags & GF_DENY)))
        return (gf_known){0};
    bool first = node->kind == GF_INDEX && gf_node_is_empty(gf_node_second(node));
    if ((named && (first || (gf_node_tags(node) & GF_COUNTED))) || bounds_loop(node) ||
        (named && gf_node_named(node, "mask bits")))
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
    gf_claim claim = {level, at, grant,
                      variable && variable->storage == GF_LOCAL ? variable : NULL};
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
    return (gf_label_tags(grant) & GF_TOOL) != 0;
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
    if (filters(gf_function_of(at)->node, value, grant))
        report(suspects, GF_CERTAIN, at, grant, "nothing is filtered out", value);
    else if (gf_is_wide(value) || all_tools)
        report(suspects, is_about_tools(grant) ? GF_CERTAIN : GF_LIKELY, at, grant,
               "a wider default takes its place", value);
    else if (value->kind == GF_NONE && is_about_tools(grant) && at->kind != GF_IF)
        report(suspects, GF_POSSIBLE, at, grant, "it becomes None, which means no restriction",
               value);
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
    bool decides = gf_is_check(function) || membership_in(function, way->grant) ||
                   is_iterated(function, way->grant) || gf_node_in_c(function);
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

/* The test by which `code` turns away what is not in the grant. */
static const gf_node *refusal_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        bool by_call = each->kind == GF_CALL && !gf_is_affirmed(each) &&
                       (gf_node_in_c(each) || gf_node_named(each, "any intersection"));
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
        if (filters(write.at, each, grant))
            return write.at;
        const gf_node *option = write.key ? write.key : gf_node_find(write.value, GF_STRING);
        gf_tags tags = gf_node_is(option, GF_STRING) ? gf_node_tags(option) : 0;
        bool is_option = write.key || *gf_node_text(option) == '-';
        if (!write.whole && is_option && (tags & (GF_ALLOW | GF_SELECT | GF_TOOL)) &&
            (gf_label_tags(grant) & (GF_ALLOW | GF_TOOL)) &&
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
            gf_verdict_at_exit(way->taken) == GF_UNDECIDED)
            report(suspects, GF_CERTAIN, way->decision, way->grant, "the check is skipped", exit);
    } else if ((found = refusal_in(gf_node_child(way->decision, GF_AS_TEST), way->grant)) ||
               (found = refusal_in(way->skipped, way->grant))) {
        report(suspects, GF_LIKELY, way->decision, way->grant, "the check is skipped", NULL);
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
