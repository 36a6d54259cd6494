#include "scan/facts/guard.h"

#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"

static bool is_rank(const gf_node *node)
{
    return gf_node_is(node, GF_FIELD) && (gf_node_named(node, "level min_level rank tier") ||
                                          (gf_node_tags(node) & (GF_GRANT | GF_AUTH)));
}

bool gf_guard_is_test(const gf_node *node)
{
    if (node->role == GF_AS_DECORATOR)
        return gf_is_check(node) || (gf_node_all_tags(node) & (GF_AUTH | GF_GRANT | GF_VERIFY));
    if (gf_node_calls(node, "Depends Security"))
        return (gf_node_all_tags(node) & (GF_AUTH | GF_GRANT | GF_VERIFY | GF_CURRENT)) ||
               gf_node_named(gf_node_above(node, GF_KEYWORD), "dependencies");
    if (node->kind == GF_CALL)
        return gf_is_check(node) ||
               (node->function && (gf_node_tags(node) & GF_SELECT) &&
                !(gf_node_tags(node) & (GF_SESSION | GF_PLURAL)) && gf_node_second(node) &&
                gf_decision_of(node)) ||
               (gf_node_in_c(node) && gf_decision_of(node) &&
                gf_tags_name_grant(gf_node_all_tags(node)));
    if (node->kind == GF_BINARY && node->op == GF_OP_INTERSECT && gf_decision_of(node))
        return gf_is_grant(node) ||
               (gf_node_named(node + 1, "mask") && gf_node_in_c(node) &&
                (gf_node_all_tags(node) & (GF_DEMAND | GF_SESSION))) ||
               ((gf_label_tags(node + 1) | gf_label_tags(gf_node_second(node))) & GF_DENY);
    /* `user.level >= command.level` */
    if (node->kind == GF_BINARY && node->op >= GF_OP_LESS && node->op <= GF_OP_AT_LEAST)
        return is_rank(node + 1) && is_rank(gf_node_second(node)) && gf_decision_of(node);
    if ((node->kind == GF_FIELD || (node->kind == GF_NAME && (gf_node_tags(node) & GF_CAPITALS))) &&
        (gf_node_tags(node) & (GF_OVERRIDE | GF_ADMITTED)) && node->role != GF_AS_CALLEE &&
        !(node->kind == GF_NAME && (gf_node_tags(node) & GF_PLURAL)))
        return gf_decision_of(node) != NULL;
    /* `if tool.enabled` */
    if (node->kind == GF_FIELD && node->role != GF_AS_OBJECT && node->role != GF_AS_CALLEE &&
        (gf_node_named(node, "enabled disabled is_enabled admin_only is_admin") ||
         ((gf_node_tags(node) & GF_AUTH) && (gf_node_tags(node) & (GF_DEMAND | GF_VERIFY)))))
        return gf_decision_of(node) != NULL;
    const gf_node *list = gf_container_of(node);
    return list && (gf_is_grant(list) || (list->kind == GF_FIELD && gf_is_callers_list(list)) ||
                    gf_node_named(list, "enabled _enabled exposed visible") ||
                    ((gf_label_tags(list) & GF_DENY)));
}

bool gf_guard_filters_list(const gf_node *node)
{
    const gf_node *decision = gf_guard_is_test(node) ? gf_decision_of(node) : NULL;
    return gf_node_is(decision, GF_COMPREHENSION) ||
           (gf_node_is(decision, GF_IF) && gf_node_above(decision, GF_LOOP) &&
            (node->op != GF_OP_INTERSECT || gf_is_grant(node)) &&
            gf_verdict_at_exit(gf_node_second(decision)) == GF_UNDECIDED);
}

static bool is_any_test(const gf_node *node, const void *subject)
{
    (void)subject;
    return gf_guard_is_test(node);
}

bool gf_guard_is_off_the_way(const gf_node *node, const gf_node *sink)
{
    for (; !gf_node_within(sink, node); node = gf_node_parent(node)) {
        const gf_node *parent = gf_node_parent(node);
        if (parent->kind == GF_IF && node->role != GF_AS_TEST &&
            (gf_node_within(sink, parent) || gf_exit_of(node)))
            return true;
        if (node->kind == GF_CASE)
            return true;
    }
    return false;
}

/* A filtered list guards nothing unless it is tested, or the handler is taken from it. */
static bool is_consulted(const gf_node *listing, const gf_node *sink)
{
    if (gf_decision_of(listing) || gf_node_within(listing, sink) ||
        gf_node_statement(listing) == listing)
        return true;
    const gf_node *statement = gf_node_statement(listing);
    const gf_node *list = gf_node_first(statement);
    if (statement->kind == GF_ASSIGN && gf_node_parent(listing)->kind == GF_KEYWORD)
        return false;
    const gf_variable *variable = gf_variable_of(list);
    GF_EACH_USE (use, variable ? variable->uses : NULL)
        if (gf_decision_of(use))
            return true;
    return gf_flows_from(gf_node_first(sink), variable);
}

/* The same for a list that is made in the function itself, whose every use is in sight. */
static bool is_only_offered(const gf_node *list, const gf_node *sink)
{
    const gf_variable *variable = gf_variable_of(gf_node_first(gf_node_parent(list)));
    const gf_node *table = gf_dispatch_at(sink).table;
    GF_EACH_USE (use, variable ? variable->uses : NULL)
        if (gf_decision_of(use))
            return false;
    return variable && table && !gf_flows_from(table, variable);
}

const gf_node *gf_guard_before(const gf_node *sink, unsigned depth)
{
    for (const gf_node *each = gf_function_of(sink)->node + 1; each < gf_node_end(sink); each++) {
        if (each->kind == GF_FUNCTION) {
            each += each->size - 1;
            continue;
        }
        const gf_function *callee =
            each->kind == GF_CALL ? each->function : gf_function_named(each);
        /* Naming a method does not run it, unless it is a property. */
        bool calls = each->kind == GF_CALL || (callee && each->kind == GF_FIELD &&
                                               gf_node_child(callee->node, GF_AS_DECORATOR));
        gf_search search = {.wanted = is_any_test, .limit = depth - 1};
        bool is_test = gf_guard_is_test(each);
        const gf_node *list = is_test ? gf_decision_of(each) : NULL;
        if (list && list->kind == GF_COMPREHENSION && list->role == GF_AS_VALUE &&
            is_only_offered(list, sink))
            continue;
        if ((is_test || (depth > 0 && calls && callee && gf_search_down(&search, callee->node) &&
                         (!gf_guard_filters_list(search.found) || is_consulted(each, sink)))) &&
            !gf_guard_is_off_the_way(each, sink))
            return each;
    }
    return NULL;
}

bool gf_guard_covers(const gf_node *sink, unsigned callers_deep)
{
    if (gf_guard_before(sink, 2) != NULL)
        return true;
    const gf_function *function = gf_function_of(sink);
    const gf_function *outer = gf_function_of(gf_node_parent(function->node));
    for (const gf_node *each = outer && outer->variable ? outer->node + 1 : function->node;
         each < function->node; each++)
        if (gf_guard_is_test(each) && gf_function_of(each) == outer)
            return true;
    bool guarded = false;
    GF_EACH_USE (use, callers_deep > 0 && function->variable ? function->variable->uses : NULL)
        if (gf_function_of(use) != function && !(guarded = gf_guard_covers(use, callers_deep - 1)))
            break;
    return guarded;
}

bool gf_guard_is_enforced(const gf_node *test)
{
    const gf_node *decision = gf_decision_of(test);
    if (!gf_node_is(decision, GF_IF))
        return test->role == GF_AS_DECORATOR || gf_node_statement(test) == test ||
               test->role == GF_AS_VALUE || gf_node_is(gf_node_statement(test), GF_ASSERT);
    return gf_node_in_c(test) || gf_is_check(test) || gf_verdict_when(test) != GF_UNDECIDED ||
           gf_is_grant(gf_container_of(test));
}

bool gf_guard_fills_table(const gf_node *table)
{
    const gf_variable *variable = gf_variable_of(table);
    GF_EACH_USE (use, variable ? variable->uses : NULL)
        if (gf_write_at(use).at &&
            !(gf_write_at(use).whole && gf_parameter_of(gf_write_at(use).value) &&
              !gf_last_value(gf_write_at(use).value)) &&
            gf_search_down(&(gf_search){.wanted = is_any_test}, gf_function_of(use)->variable
                                                                    ? gf_function_of(use)->node
                                                                    : gf_write_at(use).at))
            return true;
    return gf_is_grant(table);
}
