/* scope-frozen-at-import: a value that depends on the current scope, computed on import and used
 * later. */
#include "scan/facts/calls.h"
#include "scan/facts/state.h"
#include "scan/rules/rules.h"

enum { SURE_DEPTH = 3, MAX_DERIVED = 6, SHORT_FUNCTION = 60 };

/* A function or a lambda in the value is run later, when it is called. */
static gf_scope_use scope_use_now(const gf_node *value)
{
    GF_EACH_NODE (each, value) {
        gf_scope_use use = gf_scope_use_at(each);
        if (use.at != NULL)
            return use;
        if (each->kind == GF_LAMBDA)
            each += each->size - 1;
    }
    return (gf_scope_use){0};
}

/* The constant that `use`, on import, helps to compute. */
static const gf_node *derived_by(const gf_node *use)
{
    const gf_node *statement = gf_node_statement(use);
    const gf_node *target = statement->kind == GF_ASSIGN ? gf_node_first(statement) : NULL;
    bool derives = target && !gf_node_within(use, target) && gf_variable_of(target) &&
                   !gf_function_of(use)->variable && !gf_node_above(use, GF_LAMBDA);
    return derives ? target : NULL;
}

/* Code that points the constant at another scope reads it only to put it back. */
static bool is_rebound_by(const gf_function *function, const gf_variable *constant)
{
    GF_EACH_USE (use, function->variable ? constant->uses : NULL)
        if (gf_node_binder(use) && gf_function_of(use) == function)
            return true;
    return false;
}

/* Where running code reads the constant, or one that was made from it. */
static const gf_node *later_read(gf_variable *variable, unsigned depth)
{
    const gf_node *found = NULL;
    if (variable->visited || depth > MAX_DERIVED)
        return NULL;
    variable->visited = true;
    GF_EACH_USE (use, variable->uses) {
        gf_function *reader = gf_function_of(use);
        /* A short function that reads the scope itself uses the constant only as a fallback. */
        if (derived_by(use) != NULL)
            found = later_read(derived_by(use)->variable, depth + 1);
        else if ((gf_reads_at(use) || (gf_node_is(gf_write_at(use).at, GF_CALL) &&
                                       gf_node_is(variable->value, GF_CALL))) &&
                 !is_rebound_by(reader, variable) &&
                 (gf_node_above(use, GF_LAMBDA) || !gf_runs_at_startup(reader)) &&
                 !(reader->scope && reader->node->size < SHORT_FUNCTION &&
                   gf_node_find(reader->node, GF_IF)))
            found = use;
        if (found != NULL)
            break;
    }
    variable->visited = false;
    return found;
}

/* A script serves one profile: the one that it was started under. */
static bool is_script(const gf_module *module)
{
    GF_EACH_CHILD (statement, module->syntax.nodes)
        if (statement->kind == GF_IF && gf_node_in_main_guard(gf_node_first(statement)))
            return true;
    return false;
}

static void check_target(gf_suspects *suspects, const gf_node *node, const gf_node *target)
{
    bool is_default = node->kind == GF_PARAMETER;
    const gf_function *function =
        gf_function_of(is_default ? gf_node_parent(gf_node_parent(node)) : node);
    if (target == NULL || function == NULL || function->variable || !gf_variable_of(target) ||
        gf_node_in_c(node))
        return;
    gf_scope_use use = scope_use_now(gf_node_binder(target) ? gf_value_for(target)
                                                            : gf_node_child(node, GF_AS_VALUE));
    const gf_node *read = use.at ? later_read(target->variable, 0) : NULL;
    if (read == NULL || gf_node_in_main_guard(node) || gf_is_per_thread(target->variable))
        return;
    bool doubtful =
        use.depth > SURE_DEPTH || (gf_node_tags(target) & GF_NOISE) ||
        (is_script(function->module) && gf_function_of(use.source)->module != function->module);
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){doubtful ? GF_POSSIBLE : GF_LIKELY, node, target, function->module},
        "`%s` is computed once, on import, from `%s`, which depends on the current scope",
        gf_spelled(suspects, target), gf_spelled(suspects, use.at));
    GF_EACH_USE (each, target->variable->uses)
        if (derived_by(each) && gf_function_of(each) == function)
            gf_relate(finding, derived_by(each), "made from it");
    gf_relate(finding, read, "used here");
    gf_relate(finding, use.source, "the current scope is read here");
}

/* A decorator's arguments are worked out when the function is defined. */
static void check_decorators(gf_suspects *suspects, const gf_node *function)
{
    GF_EACH_CHILD (decorator, function) {
        bool early = decorator->role == GF_AS_DECORATOR && decorator->kind == GF_CALL &&
                     !gf_function_of(gf_node_parent(function))->variable;
        gf_scope_use use = scope_use_now(early ? gf_node_second(decorator) : NULL);
        if (use.at == NULL || use.depth > SURE_DEPTH)
            continue;
        gf_finding *finding = gf_suspect_add(
            suspects, (gf_claim){GF_LIKELY, decorator, function, function->function->module},
            "the decorator of `%s` is made once, on import, from `%s`, which depends on the "
            "current scope",
            gf_node_text(function), gf_spelled(suspects, use.at));
        gf_relate(finding, use.source, "the current scope is read here");
    }
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    if (node->kind == GF_FUNCTION) {
        check_decorators(suspects, node);
        return;
    }
    const gf_node *target = node->kind == GF_PARAMETER ? node : gf_node_child(node, GF_AS_TARGET);
    if (!gf_node_is(target, GF_COLLECTION))
        check_target(suspects, node,
                     gf_node_is(target, GF_INDEX) && !gf_node_named(target + 1, "environ")
                         ? target + 1
                         : target);
    GF_EACH_CHILD (part, gf_node_is(target, GF_COLLECTION) ? target : NULL)
        check_target(suspects, node, part);
}

const gf_static_rule gf_rule_frozen_scope = {
    "scope-frozen-at-import", GF_KIND(GF_ASSIGN) | GF_KIND(GF_PARAMETER) | GF_KIND(GF_FUNCTION),
    check};
