/* unscoped-latch: a one-shot whose work depends on who comes first. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/shortcut.h"
#include "scan/rules/rules.h"

static bool uses_scope(const gf_node *node, const void *subject)
{
    (void)subject;
    return gf_scope_use_at(node).at != NULL;
}

static void check_once(gf_suspects *suspects, const gf_node *at, const gf_function *work)
{
    gf_search search = {.wanted = uses_scope, .limit = 1};
    if (work == NULL || !(gf_search_down(&search, work->node) ||
                          (search.found = gf_parameter_with(work, GF_CALLER))))
        return;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_LIKELY, at, work->node, work},
                       "`%s` runs once for the whole process, but depends on `%s`",
                       gf_node_text(work->node), gf_spelled(suspects, search.found));
    gf_relate(finding, search.found, "depends on the current scope");
}

/* A cached function with no arguments and no result is a one-shot. */
static void check_cached_effect(gf_suspects *suspects, const gf_node *function)
{
    const gf_node *decorator = gf_node_child(function, GF_AS_DECORATOR);
    if (gf_node_named(decorator, "once run_once call_once only_once") ||
        (gf_node_named(decorator, "cache lru_cache") && !gf_node_child(function, GF_AS_ARGUMENT) &&
         !gf_node_find(function, GF_RETURN)))
        check_once(suspects, decorator, function->function);
}

/* A flag that running code lowers again marks work in progress, or is reset for each scope. */
static bool is_lowered(const gf_memo *memo)
{
    GF_EACH_USE (use, memo->store->variable->uses) {
        gf_write write = gf_write_at(use);
        const gf_function *function = gf_function_of(use);
        bool lowers =
            write.whole && (write.value->kind == GF_FALSE || gf_node_is_empty(write.value));
        bool declares = gf_node_is(gf_node_parent(write.at), GF_DECLARE);
        if (lowers && !declares &&
            (function == gf_function_of(memo->store) ||
             ((gf_node_tags(function->node) & GF_SCOPE) &&
              (gf_node_tags(function->node) & GF_ENTER))))
            return true;
    }
    return false;
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    gf_memo memo;
    if (node->kind == GF_FUNCTION) {
        check_cached_effect(suspects, node);
        return;
    }
    if (node->kind == GF_CALL) {
        if (gf_node_named(node, "pthread_once call_once"))
            check_once(suspects, node, gf_function_named(gf_call_argument(node, 1, NULL)));
        return;
    }
    if (!(gf_memo_at(node, &memo) || gf_shortcut_flag_at(node, &memo)) || memo.gives_value ||
        (gf_node_tags(node) & GF_NOISE) || memo.sharing == GF_ON_OBJECT || is_lowered(&memo))
        return;
    gf_omission omission = gf_memo_omission(&memo);
    if (omission.at == NULL)
        return;
    bool flag = memo.is_flag && (memo.write.key == NULL || gf_node_is_literal(memo.write.key));
    /* `done.add(table)`, for work that a tenant is passed to. */
    bool per_name = memo.write.key == memo.write.value && memo.sharing == GF_SHARED &&
                    !omission.scope.at && (gf_node_tags(gf_node_root(omission.at)) & GF_SCOPE);
    bool unsure =
        omission.doubtful || (!flag && !per_name &&
                              (memo.sharing != GF_SHARED || memo.write.key ||
                               omission.scope.depth > 1 || !gf_node_is(memo.write.value, GF_CALL)));
    gf_level level = unsure                              ? GF_POSSIBLE
                     : flag && memo.sharing == GF_SHARED ? GF_CERTAIN
                                                         : GF_LIKELY;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){level, memo.guard, node, node->variable},
                       "`%s` lets this run once for the whole process, but it depends on `%s`",
                       gf_spelled(suspects, node), gf_spelled(suspects, omission.at));
    gf_relate(finding, node, "set here");
    gf_relate(finding, omission.at, "differs from one caller to the next");
    gf_relate(finding, omission.scope.source, "the current scope is read here");
}

const gf_static_rule gf_rule_latch = {
    "unscoped-latch",
    GF_KIND(GF_NAME) | GF_KIND(GF_FIELD) | GF_KIND(GF_CALL) | GF_KIND(GF_FUNCTION), check};
