#include "scan/facts/narrowing.h"

#include <string.h>

#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/lists.h"

static bool is_indexed(const gf_node *code, const gf_node *table)
{
    GF_EACH_NODE (each, code)
        if (each->role == GF_AS_OBJECT && gf_node_same(each, table))
            return true;
    return false;
}

bool gf_narrowing_filters(const gf_node *code, const gf_node *whole, const gf_node *grant)
{
    whole = gf_unwrap(whole);
    GF_EACH_NODE (each, gf_node_is_literal(whole) ? NULL : code) {
        const gf_node *source = gf_node_child(each, GF_AS_VALUE);
        if (each->kind == GF_LOOP && gf_node_same(gf_unwrap(source), whole)) {
            const gf_node *parent = gf_node_parent(each);
            const gf_node *test =
                gf_list_membership_in(parent->kind == GF_COMPREHENSION ? parent : each, grant);
            if (test != NULL && gf_verdict_when(test) != GF_REFUSES)
                return true;
        }
        /* `[whole[name] for name in grant]` */
        if (each->kind == GF_LOOP && gf_node_parent(each)->kind == GF_COMPREHENSION &&
            gf_list_stands_for(source, grant) && whole->kind != GF_CALL &&
            is_indexed(gf_node_parent(each), whole) && !gf_node_same(whole, gf_unwrap(grant)))
            return true;
        if (each->op != GF_OP_INTERSECT && !gf_node_calls(each, "intersection intersection_update"))
            continue;
        const gf_node *left = each->kind == GF_CALL ? gf_call_receiver(each) : gf_node_first(each);
        const gf_node *right = gf_node_second(each);
        if ((gf_node_same(gf_unwrap(left), whole) && gf_list_stands_for(right, grant)) ||
            (gf_node_same(gf_unwrap(right), whole) && gf_list_stands_for(left, grant)))
            return true;
    }
    return false;
}

static bool gives_no_text(const gf_node *exit)
{
    return gf_node_is(gf_node_first(exit), GF_STRING) && gf_node_is_empty(exit + 1);
}

const gf_node *gf_narrowing_refusal_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        bool by_call = (each->kind == GF_CALL || each->op == GF_OP_INTERSECT) &&
                       gf_is_affirmed(each) == gf_node_named(each, "isdisjoint") &&
                       (!gf_node_named(each, "all") || gf_decides(gf_function_of(each)->node)) &&
                       !gf_node_named(each, "isinstance len bool") && gf_node_second(each) &&
                       (gf_node_in_c(each) || gf_node_mentions(each, gf_unwrap(grant)));
        if (by_call ? !gf_tags_name_grant(gf_node_all_tags(each)) &&
                          !((each->flags & GF_GATES) && !gf_call_receiver(each))
                    : gf_list_membership_in(gf_container_of(each) ? each : NULL, grant) != each ||
                          gf_is_affirmed(each) == (each->op == GF_OP_IN))
            continue;
        const gf_node *decision = gf_decision_of(each);
        const gf_node *body = gf_node_child(decision, GF_AS_BODY);
        if (gf_node_is(decision, GF_IF) && gf_exit_of(body) &&
            gf_verdict_at_exit(body) != GF_ALLOWS && !gives_no_text(gf_exit_of(body)))
            return each;
    }
    return NULL;
}

/* An option such as "allowed_tools" or "--tools", or a clause of a query. Plain "tools" is what is
 * on offer, and leaving it out offers none. */
static bool sets_limit(const gf_node *target, const gf_write *write)
{
    const gf_node *option = write->key ? write->key : gf_node_find(write->value, GF_STRING);
    gf_tags tags = gf_node_is(option, GF_STRING) ? gf_node_tags(option) : 0;
    GF_EACH_NODE (each, write->key ? write->value : NULL)
        tags |= each->kind == GF_STRING && each->role == GF_AS_TARGET ? gf_node_tags(each) : 0;
    if (gf_node_tags(target) & GF_NARROW)
        return true;
    return *gf_node_text(option) == '-' ? tags & (GF_ALLOW | GF_SELECT | GF_TOOL)
                                        : write->key && (tags & (GF_ALLOW | GF_SELECT));
}

static bool is_sql_condition(const gf_node *value)
{
    const char *text = gf_node_text(gf_node_find(value, GF_STRING));
    return strstr(text, " IN (") || strstr(text, "= ANY(");
}

const gf_node *gf_narrowing_restriction_in(const gf_node *code, const gf_node *grant)
{
    GF_EACH_NODE (each, code) {
        gf_write write = gf_variable_of(each) ? gf_write_at(each) : (gf_write){0};
        /* To narrow a list of errors restricts no one. */
        if (write.at == NULL || write.at->kind == GF_LOOP || (gf_node_tags(each) & GF_ERROR))
            continue;
        bool queries = write.whole && gf_node_is(write.value, GF_CALL) &&
                       (gf_node_tags(write.value) & GF_NARROW) &&
                       gf_node_same(gf_node_root(write.value), each);
        if (gf_narrowing_filters(write.at, each, grant) ||
            (!write.whole && is_sql_condition(write.value) &&
             (gf_is_grant(grant) || gf_is_callers_list(grant)) &&
             (gf_label_tags(grant) & GF_PLURAL) && gf_node_mentions(code, gf_unwrap(grant))) ||
            (queries && gf_node_mentions(write.value, gf_unwrap(grant))))
            return write.at;
        if (!write.whole && sets_limit(each, &write) &&
            (gf_is_grant(grant) || gf_is_callers_list(grant)) &&
            (gf_label_tags(grant) & (GF_ALLOW | GF_PLURAL | GF_TOOL)) &&
            gf_flows_from(write.value, gf_variable_of(gf_node_root(grant))))
            return write.at;
    }
    return NULL;
}
