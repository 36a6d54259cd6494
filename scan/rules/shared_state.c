/* shared-session-state: a write of one caller's value to a place that all share, and a read of it
 * elsewhere. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/checks.h"
#include "scan/facts/memo.h"
#include "scan/rules/rules.h"

/* What a name says that it holds, or NULL. */
static const char *kind_named(gf_tags tags)
{
    if (tags & (GF_NOISE | GF_COUNTED | GF_ASK))
        return NULL;
    if (gf_tags_name_grant(tags) || ((tags & GF_CURRENT) && (tags & GF_TOOL) && (tags & GF_PLURAL)))
        return "grant";
    if (tags & GF_SECRET)
        return "credential";
    bool one = (tags & GF_SESSION) || ((tags & GF_CURRENT) && (tags & (GF_REQUEST | GF_SCOPE)));
    return one && !(tags & GF_PLURAL) ? "identity" : NULL;
}

static bool is_keyed_by_caller(const gf_node *key)
{
    return key && !gf_node_is_literal(key) &&
           ((gf_flow_tags(key) & (GF_CALLER | GF_REQUEST | GF_CONTEXT)) ||
            gf_scope_use_in(key).at ||
            gf_node_calls(key, "get_ident current_thread id pthread_self") || gf_node_in_c(key));
}

static const char *kind_stored(const gf_node *use, const gf_write *write)
{
    bool slot = write->whole || gf_node_is_literal(write->key) || gf_node_in_c(use);
    gf_tags tags = gf_node_tags(use) | (slot ? gf_node_tags(write->key) : 0);
    const char *kind = kind_named(tags);
    if (slot) {
        const gf_node *value = gf_node_is(write->value, GF_CALL) && gf_node_in_c(use)
                                   ? gf_call_argument(write->value, 1, NULL)
                                   : write->value;
        return kind || (tags & (GF_NOISE | GF_COUNTED)) || gf_node_is(value, GF_CALL)
                   ? kind
                   : kind_named(gf_label_tags(value));
    }
    /* A collection of sessions is meant to be shared; what they were granted is not. */
    if (is_keyed_by_caller(write->key ? write->key : write->value) &&
        (write->key || !kind_named(gf_label_tags(write->value) & ~GF_SESSION)))
        return NULL;
    if (kind == NULL && (gf_node_tags(gf_function_of(use)->node) & GF_SECRET))
        return "credential";
    return gf_tags_name_grant(tags) && !(tags & GF_CACHE) && (!write->key || (tags & GF_ALLOW))
               ? kind
               : NULL;
}

static bool pauses_between(const gf_node *from, const gf_node *to)
{
    for (const gf_node *each = gf_node_end(from); each < to; each++)
        if ((each->flags & GF_AWAITED) || each->kind == GF_YIELD)
            return true;
    return false;
}

static const gf_node *find_read(const gf_node *use, const gf_write *write)
{
    const gf_function *writer = gf_function_of(use);
    GF_EACH_USE (read, use->variable->uses) {
        const gf_function *reader = gf_function_of(read);
        const gf_node *key = gf_key_at(read);
        if (reader->variable == NULL || !gf_reads_at(read) ||
            (gf_node_is_literal(write->key) && gf_node_is_literal(key) &&
             !gf_node_same(key, write->key)))
            continue;
        if (reader != writer || pauses_between(write->at, read) ||
            (gf_node_in_c(use) && read >= gf_node_end(write->at)))
            return read;
    }
    return NULL;
}

static bool asks_user(const gf_origins *origins)
{
    for (size_t i = 0; i < origins->count; i++)
        if (origins->items[i]->kind == GF_CALL && (gf_node_tags(origins->items[i]) & GF_PROMPT))
            return true;
    return false;
}

/* False if the value is the same whoever calls. */
static bool weigh(const gf_node *use, const gf_write *write, gf_level *level)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, write->value);
    gf_origins_add(&origins, write->key);
    bool direct = gf_passed_in(&origins, GF_SESSION | GF_REQUEST) != NULL;
    bool varies = gf_passed_in(&origins, 0) || asks_user(&origins);
    gf_scope_use scope = gf_scope_use_among(&origins);
    gf_origins_clear(&origins);
    direct |= scope.at != NULL && scope.depth == 0;
    if (!varies && !direct)
        return false;

    gf_tags tags = gf_node_tags(use);
    if (gf_sharing_at(use) == GF_ON_SERVER) {
        const gf_function *method = gf_function_of(use);
        bool handles = gf_parameter_with(method, GF_REQUEST) || (tags & GF_CURRENT) ||
                       (gf_node_tags(method->node) & (GF_HANDLER | GF_DISPATCH));
        *level = direct && handles && kind_named(tags) ? GF_LIKELY : GF_POSSIBLE;
    } else if (direct && write->whole && kind_named(tags)) {
        *level = GF_CERTAIN;
    } else {
        *level =
            direct || (tags & GF_CURRENT) || gf_serves_callers(use, 3) ? GF_LIKELY : GF_POSSIBLE;
    }
    return true;
}

static void check(gf_suspects *suspects, const gf_node *use)
{
    if (use->variable == NULL || use->variable->storage == GF_LOCAL)
        return;
    gf_write write = gf_write_at(use);
    gf_memo memo;
    gf_level level = GF_POSSIBLE;
    if (write.at == NULL || write.to_field || gf_sharing_at(use) < GF_ON_SERVER ||
        gf_node_means(use, "os.environ") ||
        (gf_node_named(gf_function_of(use)->node, "__init__ __post_init__") &&
         gf_sharing_at(use) != GF_SHARED))
        return;
    const char *kind = kind_stored(use, &write);
    if (kind == NULL || gf_runs_at_startup(gf_function_of(use)) || !weigh(use, &write, &level) ||
        (gf_memo_at(use, &memo) && gf_memo_omission(&memo).at != NULL))
        return;
    const gf_node *read = find_read(use, &write);
    if (read == NULL)
        return;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){level, use, use, use->variable},
                       "one session's %s is stored in `%s`, which every session shares", kind,
                       gf_spelled(suspects, use));
    gf_relate(finding, read, "read here");
    GF_EACH_USE (other, read->next_use)
        if (finding->related.count < 4 && gf_function_of(other)->variable && gf_reads_at(other))
            gf_relate(finding, other, "read here");
}

const gf_static_rule gf_rule_shared_state = {"shared-session-state",
                                             GF_KIND(GF_NAME) | GF_KIND(GF_FIELD), check};
