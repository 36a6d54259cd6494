/* unchecked-dispatch: a call of something that the caller chose, with no check on the way to it,
 * beside code that shows that there should be one. */
#include <string.h>

#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/checks.h"
#include "scan/facts/guard.h"
#include "scan/facts/siblings.h"
#include "scan/rules/rules.h"

/* Whether `code` uses the table, its owner, or the collection that a finder looks in. */
static bool shares(const gf_node *code, const gf_node *table)
{
    if (table->kind == GF_NAME && gf_variable_of(table) && !gf_node_is_self(table) &&
        table->variable->storage == GF_LOCAL &&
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

/* MCP's `list_tools` and `call_tool`, as methods or as decorators, serve one set of tools, whatever
 * tables they use. */
static bool are_protocol_pair(const gf_function *lister, const gf_function *caller)
{
    const gf_node *lists = gf_node_child(lister->node, GF_AS_DECORATOR);
    const gf_node *calls = gf_node_child(caller->node, GF_AS_DECORATOR);
    if (lister->class && lister != caller && strstr(gf_node_text(lister->node), "list_tools") &&
        strstr(gf_node_text(caller->node), "call_tool"))
        return true;
    return (gf_node_tags(lists) & GF_LISTING) && (gf_node_tags(calls) & GF_DISPATCH) &&
           gf_node_same(gf_call_receiver(lists), gf_call_receiver(calls));
}

/* `registry.schemas(grant)`, beside `registry.execute(name)` */
static bool lists_by_grant(const gf_node *call, const gf_node *sink)
{
    if (!(gf_node_tags(call) & GF_LISTING) || !gf_call_receiver(call) ||
        !gf_node_same(gf_call_receiver(call), gf_call_receiver(sink)))
        return false;
    GF_EACH_CHILD (argument, call) {
        const gf_node *value = argument->kind == GF_KEYWORD ? gf_node_first(argument) : argument;
        if (argument->role == GF_AS_ARGUMENT && gf_is_grant(value))
            return !gf_node_mentions(sink, value);
    }
    return false;
}

/* `[describe(name) for name in grant]` */
static bool walks_grant(const gf_node *loop)
{
    const gf_node *list = loop->kind == GF_LOOP ? gf_node_child(loop, GF_AS_VALUE) : NULL;
    return gf_node_is(list, GF_FIELD) && gf_node_parent(loop)->kind == GF_COMPREHENSION &&
           (gf_is_grant(list) || gf_node_named(list, "exposed enabled"));
}

static const gf_node *find_listing(const gf_function *sibling, const gf_node *sink,
                                   const gf_node *table)
{
    gf_tags tags = gf_node_tags(sibling->node), own = gf_node_tags(gf_function_of(sink)->node);
    bool same = sibling == gf_function_of(sink);
    if (!(same || (tags & (GF_LISTING | GF_TOOL | GF_ALLOW))) || (tags & GF_STARTUP) ||
        !(((own | gf_node_tags(sink)) & (GF_DISPATCH | GF_HANDLER)) ||
          (gf_node_tags(table) & (GF_TOOL | GF_SERVER))) ||
        !(shares(sibling->node, table) || are_protocol_pair(sibling, gf_function_of(sink))))
        return NULL;
    GF_EACH_NODE (each, sibling->node)
        if ((gf_guard_filters_list(each) || lists_by_grant(each, sink) ||
             (!same && (tags & GF_LISTING) && walks_grant(each))) &&
            gf_function_of(each) == sibling)
            return each;
    return NULL;
}

/* Whether `test` asks about who is calling, or about what they were granted. */
static bool asks_about_caller(const gf_node *test)
{
    GF_EACH_NODE (each, test) {
        const gf_node *parameter = each->kind == GF_NAME ? gf_parameter_of(each) : NULL;
        if (gf_guard_is_test(each) || (each->kind == GF_FIELD && gf_is_check(each)) ||
            (parameter && (gf_caller_tags(parameter) & (GF_SESSION | GF_SCOPE | GF_GRANT))))
            return true;
    }
    return false;
}

/* The test by which this use of a table picks out one caller's share of it. */
static const gf_node *filter_at(const gf_node *use)
{
    const gf_node *whole = use;
    while (gf_unwrap(gf_node_parent(whole)) == use ||
           (gf_node_parent(whole)->role == GF_AS_CALLEE && whole->role == GF_AS_OBJECT))
        whole = gf_node_parent(whole);
    const gf_node *parent = gf_node_parent(whole), *loop = gf_node_above(use, GF_LOOP);
    if ((parent->kind == GF_BINARY && parent->op == GF_OP_INTERSECT) ||
        gf_node_calls(parent, "filter"))
        return gf_is_grant(parent) || asks_about_caller(parent) ? parent : NULL;
    if (parent != loop && !(loop && gf_node_in_c(use)))
        return NULL;
    if (gf_node_parent(loop)->kind == GF_COMPREHENSION)
        loop = gf_node_parent(loop);
    GF_EACH_NODE (each, gf_node_find(loop, GF_RETURN) ? NULL : loop)
        if (each->role == GF_AS_TEST && gf_node_parent(each)->kind != GF_LOOP &&
            gf_node_parent(each)->kind != GF_CHOICE && asks_about_caller(each))
            return each;
    return NULL;
}

/* Wherever it lies and whatever it is called, code that shows each caller a part of the table. */
static const gf_node *find_filter(const gf_node *sink, const gf_node *table)
{
    const gf_variable *variable = gf_variable_of(table);
    if (variable == NULL || variable->storage == GF_LOCAL || gf_function_named(table))
        return NULL;
    /* `self.tools = tools`, in a constructor that goes on to use the parameter */
    const gf_variable *given = gf_parameter_of(variable->value) ? variable->value->variable : NULL;
    const gf_node *filter = NULL;
    GF_EACH_USE (use, variable->uses)
        filter = filter || !gf_function_of(use)->variable ? filter : filter_at(use);
    GF_EACH_USE (use, given ? given->uses : NULL)
        filter = filter ? filter : filter_at(use);
    const gf_node *function = gf_function_of(sink)->node;
    for (const gf_node *each = function; filter && each < gf_node_end(sink); each++)
        if (each->role == GF_AS_TEST && asks_about_caller(each))
            return NULL;
    return filter;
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

/* A gate that is told nothing of who calls vets an argument, which other work may not have. */
static bool is_about_caller(const gf_node *test)
{
    return test->kind != GF_CALL || !gf_is_check(test) || gf_is_named_check(test) ||
           (test->function->gate == GF_RAISES && gf_call_argument(test, 1, NULL)) ||
           (gf_node_all_tags(test) & (GF_CALLER | GF_REQUEST));
}

static bool looks_in(const gf_node *finder, const gf_node *table)
{
    return gf_node_in_c(finder) && gf_function_named(finder) &&
           gf_node_mentions(gf_function_named(finder)->node, table);
}

static const gf_node *find_checked_twin(const gf_function *sibling, const gf_node *sink,
                                        const gf_node *table)
{
    GF_EACH_NODE (each, sibling->node) {
        if (each->kind != GF_CALL || each == sink || gf_function_of(each) != sibling ||
            (gf_node_first(each)->name != gf_node_first(sink)->name && each[1].kind == GF_FIELD &&
             table == sink + 1))
            continue;
        gf_dispatch other = gf_dispatch_at(each);
        const gf_node *test =
            other.choice && (gf_node_same(other.table, table) || looks_in(other.table, table))
                ? gf_guard_before(each, 0)
                : NULL;
        if (test != NULL && !gf_guard_filters_list(test) && gf_guard_is_enforced(test) &&
            has_common_variable(test, each) && is_about_caller(test))
            return test;
    }
    return NULL;
}

static void check_dispatch(gf_suspects *suspects, const gf_node *sink)
{
    gf_dispatch dispatch = gf_dispatch_at(sink);
    /* A middleware dispatches by passing the call on. */
    if (dispatch.choice == NULL && gf_node_parent(sink)->kind == GF_RETURN &&
        gf_parameter_of(gf_node_first(sink)) &&
        (gf_node_tags(gf_function_of(sink)->node) & GF_TOOL))
        dispatch = (gf_dispatch){gf_node_second(sink), sink + 1};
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
    if (!listing && !twin)
        listing = find_filter(sink, table);
    if ((!listing && !twin) || gf_guard_covers(sink, 2) || gf_guard_fills_table(table) ||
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
            gf_node_named(each, "close") ||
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

/* Whether the function around `sink` has every variable that `test` asks about, and so could have
 * made it. A loop has its own name for the thing that it works on. */
static bool could_make(const gf_node *sink, const gf_node *test, const gf_node *work)
{
    const gf_function *function = gf_function_of(sink);
    const gf_node *caller = gf_call_argument(test, 0, NULL);
    bool own_subject = gf_node_above(sink, GF_LOOP) ||
                       (gf_parameter_of(caller) && !gf_node_mentions(work, caller) &&
                        gf_node_mentions(sink, caller));
    GF_EACH_NODE (each, test)
        if (each->kind == GF_NAME && each->variable && each->variable->storage == GF_LOCAL &&
            !gf_module_find(function->module, function->node, each->name) &&
            !(own_subject && gf_node_mentions(work, each) && !(gf_node_tags(each) & GF_CALLER)))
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
        if (sibling->class != own->class || (sibling != own && sibling->calls))
            continue;
        GF_EACH_NODE (each, sibling->node)
            if (each->kind == GF_CALL && gf_node_same(gf_node_first(each), work + 1) &&
                gf_function_of(each) == sibling &&
                (sibling != own || gf_guard_is_off_the_way(test, each)) &&
                could_make(each, test, work) && !gf_guard_covers(each, 2) &&
                !gf_runs_at_startup(sibling))
                report_twin(suspects, each, test);
    }
}

static void check_siblings(gf_suspects *suspects, const gf_node *block)
{
    gf_odd_one odd = gf_siblings_odd_one(block);
    if (odd.work == NULL || gf_runs_at_startup(gf_function_of(odd.work)))
        return;
    const gf_function *function = gf_function_of(odd.work);
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_LIKELY, odd.work, odd.work, function},
                       "`%s` reaches `%s` without the check by `%s` that its siblings make",
                       gf_node_text(function->node), gf_spelled(suspects, odd.work),
                       gf_spelled(suspects, odd.test));
    gf_relate(finding, odd.entry, "the way in");
    gf_relate(finding, odd.test, "checked here");
}

static void check(gf_suspects *suspects, const gf_node *call)
{
    if (call->kind != GF_CALL) {
        check_siblings(suspects, call);
        return;
    }
    check_dispatch(suspects, call);
    if (gf_is_check(call) && is_about_caller(call) &&
        (!gf_is_named_check(call) ||
         gf_node_tags(call) & (GF_AUTH | GF_GRANT | GF_ALLOW | GF_ASK) ||
         gf_node_tags(gf_call_receiver(call)) & (GF_AUTH | GF_GRANT)))
        check_other_ways(suspects, call);
}

const gf_static_rule gf_rule_dispatch = {
    "unchecked-dispatch", GF_KIND(GF_CALL) | GF_KIND(GF_BLOCK) | GF_KIND(GF_MODULE), check};
