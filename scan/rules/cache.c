/* unscoped-cache: a remembered value that depends on more than its key. */
#include "scan/facts/caller.h"
#include "scan/facts/memo.h"
#include "scan/rules/rules.h"

static const gf_node *caching_decorator(const gf_node *function)
{
    GF_EACH_CHILD (child, function)
        if (child->role == GF_AS_DECORATOR && (gf_node_tags(child) & GF_CACHE) &&
            !gf_node_named(child, "cached_property never_cache cache_control") &&
            gf_call_argument(child, UINT8_MAX, "key key_builder key_prefix make_cache_key") == NULL)
            return child;
    return NULL;
}

/* A caching decorator's key is the arguments, so only the current scope can be left out. */
static void check_decorated(gf_suspects *suspects, const gf_node *node)
{
    const gf_function *function = node->function;
    const gf_node *decorator = function->scope ? caching_decorator(node) : NULL;
    if (decorator == NULL)
        return;
    bool doubtful = gf_parameter_with(function, GF_CALLER) ||
                    (function->scope_depth > 1 && gf_parameter_with(function, GF_LOCATION));
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){doubtful ? GF_POSSIBLE : GF_LIKELY, decorator, node, NULL},
        "`%s` is cached by its arguments alone, but its result depends on `%s`", gf_node_text(node),
        gf_spelled(suspects, function->scope));
    gf_relate(finding, function->scope, "the current scope is read here");
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    gf_memo memo;
    if (node->kind == GF_FUNCTION) {
        check_decorated(suspects, node);
        return;
    }
    if (!gf_memo_at(node, &memo) || !memo.gives_value)
        return;
    gf_omission omission = gf_memo_omission(&memo);
    if (omission.at == NULL)
        return;
    /* An object's own cache is as private as the object, unless its methods are told who calls. */
    bool private = memo.sharing == GF_ON_OBJECT && !(gf_node_tags(node) & GF_CACHE) &&
                   (omission.scope.at || memo.write.key);
    gf_level level = omission.doubtful || private                      ? GF_POSSIBLE
                     : memo.sharing == GF_SHARED && !omission.scope.at ? GF_CERTAIN
                                                                       : GF_LIKELY;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){level, memo.guard, node, node->variable},
                       "the value cached in `%s` depends on `%s`, which is not part of its key",
                       gf_spelled(suspects, node), gf_spelled(suspects, omission.at));
    gf_relate(finding, node, "stored here");
    gf_relate(finding, gf_last_value(memo.write.key), "the key");
    gf_relate(finding, omission.at, "differs from one caller to the next");
    gf_relate(finding, omission.scope.source, "the current scope is read here");
}

const gf_static_rule gf_rule_cache = {
    "unscoped-cache", GF_KIND(GF_NAME) | GF_KIND(GF_FIELD) | GF_KIND(GF_FUNCTION), check};
