/* unscoped-cache: a remembered value that depends on more than its key. */
#include "scan/facts/caller.h"
#include "scan/facts/shortcut.h"
#include "scan/rules/rules.h"

#define KEY_OPTIONS "key key_builder key_prefix make_cache_key"

static const gf_node *caching_decorator(const gf_function *function)
{
    const gf_variable *class = function->class;
    bool lasts = class && (class->has_one_object || (class->name->tags & GF_SERVER));
    GF_EACH_CHILD (child, function->node)
        if (child->role == GF_AS_DECORATOR && (gf_node_tags(child) & GF_CACHE) &&
            !gf_node_named(child, "never_cache cache_control") &&
            (lasts || !gf_node_named(child, "cached_property")))
            return child;
    return NULL;
}

/* A parameter that says who calls, and that the key function has no use for. */
static const gf_node *left_out_of(const gf_node *key, const gf_node *function)
{
    gf_tags keyed = gf_node_all_tags(gf_node_child(key, GF_AS_BODY));
    if (key->kind != GF_LAMBDA || (keyed & GF_CALLER))
        return NULL;
    unsigned position = 0;
    GF_EACH_CHILD (parameter, function) {
        if (parameter->kind != GF_PARAMETER)
            continue;
        const gf_variable *twin = gf_variable_of(gf_call_argument(key, position++, NULL));
        if (twin && twin->uses == NULL && parameter->variable->uses &&
            (gf_caller_tags(parameter) & GF_CALLER))
            return parameter;
    }
    return NULL;
}

static void check_key_function(gf_suspects *suspects, const gf_node *key, const gf_node *function)
{
    const gf_node *omitted = left_out_of(key, function);
    if (omitted == NULL)
        return;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_CERTAIN, key, function, NULL},
                       "the cached result of `%s` depends on `%s`, which is not part of its key",
                       gf_node_text(function), gf_node_text(omitted));
    gf_relate(finding, omitted->variable->uses, "differs from one caller to the next");
}

/* A caching decorator's key is the arguments, so only the current scope can be left out. */
static void check_decorated(gf_suspects *suspects, const gf_node *node)
{
    const gf_function *function = node->function;
    const gf_node *decorator = caching_decorator(function);
    const gf_node *key = gf_call_argument(decorator, UINT8_MAX, KEY_OPTIONS);
    if (key != NULL)
        check_key_function(suspects, key, node);
    if (decorator == NULL || key != NULL || function->scope == NULL)
        return;
    bool doubtful = gf_parameter_with(function, GF_CALLER) ||
                    function->scope_depth >
                        (gf_node_tags(node) & (GF_CONFIG | GF_CALLER) ? GF_SURE_SCOPE_DEPTH : 2) ||
                    (function->scope_depth > 1 && gf_parameter_with(function, GF_LOCATION));
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){doubtful ? GF_POSSIBLE : GF_LIKELY, decorator, node, NULL},
        "`%s` is cached by its arguments alone, but its result depends on `%s`", gf_node_text(node),
        gf_spelled(suspects, function->scope));
    gf_relate(finding, node, "cached here");
    gf_relate(finding, function->scope, "the current scope is read here");
}

/* Then the flag is the fault, and unscoped-latch reports it. */
static bool is_behind_latch(const gf_memo *memo)
{
    GF_EACH_NODE (each, gf_function_of(memo->store)->node) {
        gf_memo flag;
        if (each->kind == GF_NAME && each->role == GF_AS_TARGET && gf_memo_at(each, &flag) &&
            flag.is_flag && flag.guard == memo->guard && each->variable != memo->store->variable)
            return true;
    }
    return false;
}

/* The store, or the file if the scope is read in another: such caches seldom come alone. */
static const void *cause_of(const gf_memo *memo, const gf_omission *omission)
{
    const gf_module *module = gf_function_of(memo->guard)->module;
    if (omission->scope.at != NULL && gf_function_of(omission->scope.source)->module != module)
        return module;
    return memo->store->variable;
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    gf_memo memo;
    if (node->kind == GF_FUNCTION) {
        check_decorated(suspects, node);
        return;
    }
    if (!(node->kind == GF_IF ? gf_shortcut_at : gf_memo_at)(node, &memo) || !memo.gives_value ||
        (gf_node_tags(node) & GF_NOISE))
        return;
    node = memo.store;
    gf_omission omission = gf_memo_omission(&memo);
    if (omission.at == NULL || is_behind_latch(&memo))
        return;
    /* An object's own cache is as private as the object, unless its methods are told who calls. */
    gf_tags omitted = omission.scope.at ? 0 : gf_origin_tags(omission.at);
    bool private =
        memo.sharing == GF_ON_OBJECT &&
        (omission.scope.at ? !(gf_node_tags(node) & GF_CACHE)
                           : memo.write.key && !(omitted & (GF_CALLER | GF_PLURAL | GF_REQUEST)));
    gf_level level = omission.doubtful || private                      ? GF_POSSIBLE
                     : memo.sharing == GF_SHARED && !omission.scope.at ? GF_CERTAIN
                                                                       : GF_LIKELY;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){level, memo.guard, node, cause_of(&memo, &omission)},
                       "the value cached in `%s` depends on `%s`, which is not part of its key",
                       gf_spelled(suspects, node), gf_spelled(suspects, omission.at));
    gf_relate(finding, node, "stored here");
    gf_relate(finding, memo.write.at, "stored here");
    gf_relate(finding, gf_last_value(memo.write.key), "the key");
    gf_relate(finding, omission.at, "differs from one caller to the next");
    gf_relate(finding, omission.scope.source, "the current scope is read here");
}

const gf_static_rule gf_rule_cache = {
    "unscoped-cache", GF_KIND(GF_NAME) | GF_KIND(GF_FIELD) | GF_KIND(GF_FUNCTION) | GF_KIND(GF_IF),
    check};
