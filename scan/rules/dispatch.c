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
        return gf_is_check(node) || (gf_node_in_c(node) && gf_decision_of(node) &&
                                     gf_tags_name_grant(gf_node_all_tags(node)));
    if (node->kind == GF_BINARY && node->op == GF_OP_INTERSECT && gf_decision_of(node))
        return gf_is_grant(node);
    /* `if tool.enabled` */
    if (node->kind == GF_FIELD && node->role != GF_AS_OBJECT && node->role != GF_AS_CALLEE &&
        gf_node_named(node, "enabled disabled is_enabled admin_only is_admin"))
        return gf_decision_of(node) != NULL;
    const gf_node *list = gf_container_of(node);
    return list && (gf_is_grant(list) || ((gf_label_tags(list) & GF_DENY)));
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
             (depth > 0 && calls && callee && gf_search_down(&search, callee->node))) &&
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

static bool mentions(const gf_node *code, const gf_node *expression)
{
    GF_EACH_NODE (each, code)
        if (gf_node_same(each, expression))
            return true;
    return false;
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
    if (mentions(code, table) ||
        (table->kind == GF_FIELD && !gf_node_is_self(table + 1) && mentions(code, table + 1)))
        return true;
    const gf_function *finder = gf_function_named(table);
    GF_EACH_NODE (each, finder ? finder->node : NULL) {
        const gf_variable *variable = gf_variable_of(each);
        if (variable && variable->storage != GF_LOCAL &&
            (gf_node_tags(each) & (GF_TOOL | GF_HANDLER | GF_WIDE)) && !gf_function_named(each) &&
            mentions(code, each))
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
        !((own | gf_node_tags(sink)) & (GF_DISPATCH | GF_HANDLER)) || !shares(sibling->node, table))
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
                  (gf_origins_use(&origins, each->variable) || mentions(sink, each));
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

static void check(gf_suspects *suspects, const gf_node *sink)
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

const gf_static_rule gf_rule_dispatch = {"unchecked-dispatch", GF_KIND(GF_CALL), check};
