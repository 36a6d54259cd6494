#include "scan/facts/shortcut.h"

#include "scan/facts/checks.h"

/* What lasts behind a local: `&table[i]`, `CACHE_DIR / name` or `cache_find(key)`. */
static const gf_node *store_behind(const gf_node *local)
{
    const gf_node *value = gf_last_value(local);
    GF_EACH_NODE (each, value) {
        const gf_variable *variable = each->kind == GF_NAME ? each->variable : NULL;
        if (variable == NULL || variable->storage == GF_LOCAL || (gf_node_tags(each) & GF_NOISE) ||
            gf_is_per_thread(variable))
            continue;
        bool entry = gf_node_in_c(each) && gf_node_is(variable->definition, GF_DECLARE) &&
                     (each->role == GF_AS_OBJECT || each == value) &&
                     gf_node_parent(each)->role != GF_AS_ARGUMENT;
        if (entry || (gf_node_tags(each) & GF_CACHE))
            return each;
    }
    return NULL;
}

/* `local->value = made`, `local.write_text(made)` or `cache_put(key, made)` */
static const gf_node *value_stored(const gf_node *node, const gf_node *local, const gf_node *answer)
{
    if (node->kind == GF_ASSIGN)
        return node[1].kind == GF_FIELD && gf_node_root(node + 1)->variable == local->variable &&
                       gf_node_mentions(answer, node + 1)
                   ? gf_node_child(node, GF_AS_VALUE)
                   : NULL;
    if (gf_node_calls(node, "write_text write_bytes") &&
        gf_node_same(gf_call_receiver(node), local))
        return gf_node_second(node);
    gf_tags tags = node->kind == GF_CALL && !gf_call_receiver(node) ? gf_node_tags(node) : 0;
    return (tags & GF_CACHE) && (tags & GF_STORE) ? gf_call_argument(node, 1, NULL) : NULL;
}

bool gf_shortcut_at(const gf_node *decision, gf_memo *memo)
{
    const gf_node *test = gf_node_first(decision), *exit = gf_exit_of(gf_node_second(decision));
    const gf_node *answer = gf_node_is(exit, GF_RETURN) ? gf_node_first(exit) : NULL;
    const gf_node *local = gf_node_root(answer);
    const gf_node *store =
        gf_node_is(local, GF_NAME) && gf_node_mentions(test, local) ? store_behind(local) : NULL;
    const gf_node *end = store ? gf_node_end(gf_function_of(decision)->node) : decision;
    for (const gf_node *each = gf_node_end(decision); each < end; each++) {
        const gf_node *value = value_stored(each, local, answer);
        if (value == NULL || gf_node_is_literal(value))
            continue;
        *memo = (gf_memo){.store = store,
                          .write = {.at = each, .value = value, .key = test},
                          .guard = decision,
                          .sharing = GF_SHARED,
                          .gives_value = true};
        return true;
    }
    return false;
}

bool gf_shortcut_flag_at(const gf_node *use, gf_memo *memo)
{
    const gf_node *step = gf_node_parent(use);
    if (use->variable == NULL || use->variable->storage != GF_GLOBAL || step->kind != GF_BINARY ||
        step->size != 2)
        return false;
    bool counts = step->op == GF_OP_OTHER && gf_node_in_c(use);
    if (!counts && !gf_node_calls(gf_node_parent(step),
                                  "atomic_flag_test_and_set atomic_exchange "
                                  "atomic_compare_exchange_strong __sync_lock_test_and_set "
                                  "__sync_bool_compare_and_swap __atomic_test_and_set"))
        return false;
    const gf_node *guard = gf_decision_of(use), *body = gf_node_second(guard);
    /* A counter that is compared with a limit is no flag. */
    const gf_node *limit = gf_node_parent(step)->kind == GF_BINARY ? gf_node_next(step) : NULL;
    if (!gf_node_is(guard, GF_IF) || (limit && !gf_node_is_empty(limit)) ||
        gf_is_per_thread(use->variable))
        return false;
    GF_EACH_USE (other, use->variable->uses)
        if (other != use && gf_function_of(other)->variable)
            return false;
    *memo = (gf_memo){.store = use,
                      .write = {.at = step, .value = step, .whole = true},
                      .guard = guard,
                      .sharing = GF_SHARED,
                      .is_flag = true};
    return body != NULL;
}
