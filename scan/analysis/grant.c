#include "scan/analysis/grant.h"

#include "scan/analysis/decision.h"

#define NO_GRANT (GF_DENY | GF_DEMAND | GF_TASTE | GF_PLUMBING)

bool gf_value_is_grant(const gf_value *value)
{
    gf_labels labels = gf_value_labels(value);
    return value->op != GF_IR_CONSTANT && (labels & GF_GRANT) && !(labels & (NO_GRANT | GF_ASK));
}

bool gf_value_lists_abilities(const gf_value *value)
{
    gf_labels labels = gf_value_labels(value);
    return gf_labels_have(labels, GF_ABILITY, GF_TOOL | GF_GRANT) &&
           (labels & (GF_PLURAL | GF_GRANT | GF_COUNTED)) && !(labels & NO_GRANT);
}

bool gf_value_is_held(const gf_value *value)
{
    gf_labels labels = gf_value_labels(value);
    value = gf_value_plain(value);
    if (!(labels & GF_PLURAL) || (labels & (NO_GRANT | GF_REQUEST | GF_NOISE)) ||
        (value->op != GF_IR_GET && value->op != GF_IR_CALL))
        return false;
    for (uint32_t i = 0; i < value->count; i++) {
        const gf_value *holder = value->operands[i], *base = gf_value_base(holder);
        gf_labels own = gf_value_labels(holder) | gf_value_labels(base);
        bool is_key =
            i == 0 && base->op == GF_IR_PARAMETER && gf_labels_have(own, GF_KEY, GF_ONE_WORD);
        if (((own & GF_CALLER) || is_key) && holder->op != GF_IR_CONSTANT)
            return true;
    }
    return false;
}

bool gf_value_may_be_grant(const gf_value *value)
{
    gf_labels labels = gf_value_labels(value);
    bool selects = gf_labels_have(labels, GF_SELECT, GF_PLURAL | GF_ONE_WORD) &&
                   !(labels & (NO_GRANT | GF_ASK));
    return selects || gf_value_is_grant(value) || gf_value_lists_abilities(value) ||
           gf_value_is_held(value);
}

static bool restricts(const gf_value *value)
{
    return gf_value_is_grant(value) || gf_value_lists_abilities(value) || gf_value_is_held(value);
}

static bool admits_by_grant(const gf_value *test)
{
    return (test->op == GF_IR_CONTAINS && restricts(test->operands[0])) || gf_call_checks(test);
}

static gf_advice narrows(const gf_value *value, void *context)
{
    (void)context;
    if (value->op == GF_IR_INTERSECT)
        return restricts(value->operands[0]) || restricts(value->operands[1]) ||
                       (gf_value_labels(value) & GF_GRANT)
                   ? GF_FOUND
                   : GF_GO_ON;
    if (value->op != GF_IR_CHANGED || value->operands[1]->op != GF_IR_ADD)
        return GF_GO_ON;
    const gf_value *tests[GF_MAX_TESTS];
    for (size_t i = gf_block_tests(value->block, tests); i-- > 0;) {
        const gf_value *test = tests[i];
        while (test->op == GF_IR_NOT)
            test = test->operands[0];
        /* Tools that are picked by name are narrowed too. */
        const gf_value *item = gf_slice_op(value->operands[1]->operands[1], 0, GF_IR_ITEM);
        if (!admits_by_grant(test) && !(test->op == GF_IR_CONTAINS && item != NULL &&
                                        gf_value_lists_abilities(item->operands[0])))
            continue;
        /* What is missing from a grant is not a narrower one. */
        gf_flow outside =
            gf_flow_solve((gf_premise){test->block, .subject = test, .kinds = GF_IS_FALSE});
        bool is_left_out = !gf_flow_reach(&outside, value->block);
        gf_flow_clear(&outside);
        if (is_left_out)
            return GF_FOUND;
    }
    return GF_GO_ON;
}

const gf_value *gf_value_narrowing(const gf_value *value)
{
    while (value->op == GF_IR_JOIN)
        value = value->operands[0];
    return gf_slice(value, 0, narrows, NULL);
}
