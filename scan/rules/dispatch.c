/* unchecked-dispatch: a call of something that the caller chose, with no check on the way to it,
 * beside code that shows that there should be one. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/checks.h"
#include "scan/rules/rules.h"

/* A call of a permission check, or a test against a grant or a deny-list. */
static bool is_permission_test(const gf_node *node)
{
    if (node->role == GF_AS_DECORATOR)
        return gf_is_check(node) || (gf_node_all_tags(node) & (GF_AUTH | GF_GRANT | GF_VERIFY));
    if (node->kind == GF_CALL)
        return gf_is_check(node) ||
               (node->function && (gf_node_tags(node) & GF_SELECT) &&
                !(gf_node_tags(node) & (GF_SESSION | GF_PLURAL)) && gf_node_second(node) &&
                gf_decision_of(node)) ||
               (gf_node_in_c(node) && gf_decision_of(node) &&
                gf_tags_name_grant(gf_node_all_tags(node)));
    if (node->kind == GF_BINARY && node->op == GF_OP_INTERSECT && gf_decision_of(node))
        return gf_is_grant(node);
    if (node->kind == GF_FIELD && (gf_node_tags(node) & GF_OVERRIDE) && node->role != GF_AS_CALLEE)
        return gf_decision_of(node) != NULL;
    /* `if tool.enabled` */
    if (node->kind == GF_FIELD && node->role != GF_AS_OBJECT && node->role != GF_AS_CALLEE &&
        gf_node_named(node, "enabled disabled is_enabled admin_only is_admin"))
        return gf_decision_of(node) != NULL;
    const gf_node *list = gf_container_of(node);
    return list && (gf_is_grant(list) || gf_node_named(list, "enabled _enabled exposed visible") ||
                    ((gf_label_tags(list) & GF_DENY)));
}

static bool is_listing_filter(const gf_node *node)
{
    const gf_node *decision = is_permission_test(node) ? gf_decision_of(node) : NULL;
    return gf_node_is(decision, GF_COMPREHENSION) ||
           (gf_node_is(decision, GF_IF) && gf_node_above(decision, GF_LOOP) &&
            gf_verdict_at_exit(gf_node_second(decision)) == GF_UNDECIDED);
}

static bool is_any_test(const gf_node *node, const void *subject)
{
    (void)subject;
    return is_permission_test(node);
}

/* Whether `node` lies in a branch that ends before `sink` is reached, or in the other arm. */
static bool is_off_the_way(const gf_node *node, const gf_node *sink)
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

/* The test that `sink` has to pass in its own function; with `depth`, in what that calls too. */
static const gf_node *test_before(const gf_node *sink, unsigned depth)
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
        if ((is_permission_test(each) ||
             (depth > 0 && calls && callee && gf_search_down(&search, callee->node) &&
              (!is_listing_filter(search.found) || is_consulted(each, sink)))) &&
            !is_off_the_way(each, sink))
            return each;
    }
    return NULL;
}

static bool is_guarded(const gf_node *sink, unsigned callers_deep)
{
    if (test_before(sink, 2) != NULL)
        return true;
    const gf_function *function = gf_function_of(sink);
    const gf_function *outer = gf_function_of(gf_node_parent(function->node));
    for (const gf_node *each = outer && outer->variable ? outer->node + 1 : function->node;
         each < function->node; each++)
        if (is_permission_test(each) && gf_function_of(each) == outer)
            return true;
    bool guarded = false;
    GF_EACH_USE (use, callers_deep > 0 && function->variable ? function->variable->uses : NULL)
        if (gf_function_of(use) != function && !(guarded = is_guarded(use, callers_deep - 1)))
            break;
    return guarded;
}

/* A table that was filled only with what is allowed needs no check. */
static bool is_filtered_table(const gf_node *table)
{
    const gf_variable *variable = gf_variable_of(table);
    GF_EACH_USE (use, variable ? variable->uses : NULL)
        if (gf_write_at(use).at &&
            gf_search_down(&(gf_search){.wanted = is_any_test}, gf_function_of(use)->variable
                                                                    ? gf_function_of(use)->node
                                                                    : gf_write_at(use).at))
            return true;
    return gf_is_grant(table);
}

/* Whether `code` uses the table, its owner, or the collection that a finder looks in. */
static bool shares(const gf_node *code, const gf_node *table)
{
    if (table->kind == GF_NAME && gf_variable_of(table) && table->variable->storage == GF_LOCAL &&
        !(gf_node_tags(table) & (GF_TOOL | GF_SERVER | GF_HANDLER)) &&
        !gf_node_within(code, table->variable->owner))
        return false;
    if (gf_node_mentions(code, table) || (table->kind == GF_FIELD && !gf_node_is_self(table + 1) &&
                                          gf_node_mentions(code, table + 1)))
        return true;
    const gf_function *finder = gf_function_named(table);
    GF_EACH_NODE (each, finder ? finder->node : NULL) {
        const gf_variable *variable = gf_variable_of(each);
        if (variable && variable->storage != GF_LOCAL &&
            (gf_node_tags(each) & (GF_TOOL | GF_HANDLER | GF_WIDE)) && !gf_function_named(each) &&
            gf_node_mentions(code, each))
            return true;
    }
    return false;
}

static const gf_node *find_listing(const gf_function *sibling, const gf_node *sink,
                                   const gf_node *table)
{
    gf_tags tags = gf_node_tags(sibling->node), own = gf_node_tags(gf_function_of(sink)->node);
    bool same = sibling == gf_function_of(sink);
    if (!(same || (tags & (GF_LISTING | GF_TOOL | GF_ALLOW))) || (tags & GF_STARTUP) ||
        !(((own | gf_node_tags(sink)) & (GF_DISPATCH | GF_HANDLER)) ||
          (gf_node_tags(table) & (GF_TOOL | GF_SERVER))) ||
        !shares(sibling->node, table))
        return NULL;
    GF_EACH_NODE (each, sibling->node)
        if (is_listing_filter(each) && gf_function_of(each) == sibling)
            return each;
    return NULL;
}

static bool has_common_variable(const gf_node *test, const gf_node *sink)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, gf_dispatch_at(sink).choice);
    gf_origins_add(&origins, gf_node_first(sink));
    bool common = test->role == GF_AS_DECORATOR || gf_node_in_c(test);
    GF_EACH_NODE (each, test)
        common |= each->kind == GF_NAME && !gf_node_is_self(each) && each->variable &&
                  each->variable->storage == GF_LOCAL &&
                  (gf_origins_use(&origins, each->variable) || gf_node_mentions(sink, each));
    gf_origins_clear(&origins);
    return common;
}

/* It raises by itself, or the function leaves with a refusal on one of its answers. */
static bool is_enforced(const gf_node *test)
{
    const gf_node *decision = gf_decision_of(test);
    if (!gf_node_is(decision, GF_IF))
        return test->role == GF_AS_DECORATOR || gf_node_statement(test) == test ||
               test->role == GF_AS_VALUE || gf_node_is(gf_node_statement(test), GF_ASSERT);
    return gf_node_in_c(test) || gf_is_check(test) || gf_verdict_when(test) != GF_UNDECIDED ||
           gf_is_grant(gf_container_of(test));
}

static const gf_node *find_checked_twin(const gf_function *sibling, const gf_node *sink,
                                        const gf_node *table)
{
    GF_EACH_NODE (each, sibling->node) {
        if (each->kind != GF_CALL || each == sink || gf_function_of(each) != sibling ||
            (gf_node_first(each)->name != gf_node_first(sink)->name && each[1].kind == GF_FIELD))
            continue;
        gf_dispatch other = gf_dispatch_at(each);
        const gf_node *test =
            other.choice && gf_node_same(other.table, table) ? test_before(each, 0) : NULL;
        if (test != NULL && !is_listing_filter(test) && is_enforced(test) &&
            has_common_variable(test, each))
            return test;
    }
    return NULL;
}

static void check_dispatch(gf_suspects *suspects, const gf_node *sink)
{
    gf_dispatch dispatch = gf_dispatch_at(sink);
    const gf_node *choice = dispatch.choice, *table = dispatch.table, *listing = NULL, *twin = NULL;
    gf_function *function = choice && table ? gf_function_of(sink) : NULL;
    if (function == NULL || function->variable == NULL)
        return;

    const gf_module *module = function->module;
    for (size_t i = 1; i < module->functions.count && !listing && !twin; i++) {
        const gf_function *sibling = module->functions.items[i];
        if (sibling->class == function->class &&
            (twin = find_checked_twin(sibling, sink, table)) == NULL)
            listing = find_listing(sibling, sink, table);
    }
    if ((!listing && !twin) || is_guarded(sink, 2) || is_filtered_table(table) ||
        gf_runs_at_startup(function))
        return;
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){GF_LIKELY, sink, sink, function},
        twin ? "`%s` dispatches without the permission check that `%s` makes"
             : "`%s` dispatches whatever it is asked for, though `%s` lists only what is allowed",
        gf_node_text(function->node), gf_node_text(gf_function_of(twin ? twin : listing)->node));
    gf_relate(finding, choice, "the caller chooses here");
    gf_relate(finding, twin ? twin : listing, twin ? "checked here" : "filtered here");
}

/* The first piece of work after `test` that is given one of the values that it was. */
static const gf_node *work_behind(const gf_node *test)
{
    const gf_node *statement = gf_node_statement(test);
    for (const gf_node *each = gf_node_end(statement);
         each < gf_node_end(gf_node_parent(statement)); each++) {
        if (each->kind != GF_CALL ||
            !(gf_variable_of(gf_node_root(each)) || gf_call_receiver(each)) || gf_is_check(each) ||
            ((gf_node_tags(each) | gf_node_tags(gf_node_root(each))) & (GF_NOISE | GF_ERROR)))
            continue;
        GF_EACH_CHILD (argument, test)
            if (argument->role == GF_AS_ARGUMENT && !gf_node_is_literal(argument) &&
                !(gf_node_tags(argument) & (GF_REQUEST | GF_CONTEXT)) &&
                gf_node_mentions(each, argument))
                return each;
    }
    return NULL;
}

/* Whether `function` has every variable that `test` asks about, and so could have made it. */
static bool could_make(const gf_function *function, const gf_node *test)
{
    GF_EACH_NODE (each, test)
        if (each->kind == GF_NAME && each->variable && each->variable->storage == GF_LOCAL &&
            !gf_module_find(function->module, function->node, each->name))
            return false;
    return true;
}

static void report_twin(gf_suspects *suspects, const gf_node *sink, const gf_node *test)
{
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_LIKELY, sink, sink, gf_function_of(sink)},
                       "`%s` reaches `%s` without the check by `%s` that comes before it elsewhere",
                       gf_node_text(gf_function_of(sink)->node), gf_spelled(suspects, sink),
                       gf_spelled(suspects, test));
    gf_relate(finding, test, "checked here");
}

/* One way to some work is checked. So should the other ways be that start from the outside. */
static void check_other_ways(gf_suspects *suspects, const gf_node *test)
{
    const gf_node *decision = gf_decision_of(test);
    bool refuses =
        gf_node_statement(test) == test ||
        (gf_node_is(decision, GF_IF) && gf_verdict_at_exit(gf_node_second(decision)) == GF_REFUSES);
    const gf_function *own = gf_function_of(test);
    const gf_node *work = refuses && own->variable ? work_behind(test) : NULL;
    for (size_t i = 1; work && i < own->module->functions.count; i++) {
        gf_function *sibling = own->module->functions.items[i];
        if (sibling->class != own->class || (sibling != own && sibling->calls) ||
            !could_make(sibling, test))
            continue;
        GF_EACH_NODE (each, sibling->node)
            if (each->kind == GF_CALL && gf_node_same(gf_node_first(each), work + 1) &&
                gf_function_of(each) == sibling && (sibling != own || is_off_the_way(test, each)) &&
                !is_guarded(each, 2) && !gf_runs_at_startup(sibling))
                report_twin(suspects, each, test);
    }
}

static void check(gf_suspects *suspects, const gf_node *call)
{
    check_dispatch(suspects, call);
    if (gf_is_check(call) && (gf_node_tags(call) & (GF_AUTH | GF_GRANT | GF_ALLOW | GF_ASK) ||
                              gf_node_tags(gf_call_receiver(call)) & (GF_AUTH | GF_GRANT)))
        check_other_ways(suspects, call);
}

const gf_static_rule gf_rule_dispatch = {"unchecked-dispatch", GF_KIND(GF_CALL), check};
