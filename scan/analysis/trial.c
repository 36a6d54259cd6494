#include "scan/analysis/trial.h"

#include <stdlib.h>
#include <string.h>

#include "scan/analysis/decision.h"
#include "scan/analysis/slice.h"

bool gf_value_is_nothing(const gf_value *value)
{
    return value->op == GF_IR_CONSTANT ? !(value->kinds & ~GF_IS_NOTHING)
                                       : value->op == GF_IR_COLLECTION && value->count == 0;
}

/* A length that is compared with more than one, or only shown, is no test for emptiness. */
static bool is_measured(const gf_value *length)
{
    GF_EACH_VALUE (user, length->block) {
        if (user->count < 1 ||
            (user->operands[0] != length && user->operands[user->count - 1] != length))
            continue;
        bool compares = user->op == GF_IR_LESS || user->op == GF_IR_EQUAL;
        return compares ? (user->operands[0]->kinds | user->operands[1]->kinds) == GF_IS_OTHER
                        : user->op == GF_IR_TEXT || user->op == GF_IR_LOG;
    }
    return false;
}

const gf_value *gf_value_tested_list(const gf_value *value)
{
    const gf_semantics *semantics = gf_function_of(value)->module->semantics;
    bool tests = value->op == GF_IR_BRANCH || value->op == GF_IR_NOT || value->op == GF_IR_TRUTH ||
                 value->op == GF_IR_LENGTH || value->op == GF_IR_IS_EMPTY;
    const gf_value *list = tests && value->count > 0 ? value->operands[0] : NULL;
    if (value->op == GF_IR_EQUAL || value->op == GF_IR_LESS)
        list = gf_value_is_nothing(value->operands[1])   ? value->operands[0]
               : gf_value_is_nothing(value->operands[0]) ? value->operands[1]
                                                         : NULL;
    if (list != NULL && semantics->errors_are_values && list->op == GF_IR_GET && list->count == 2 &&
        gf_value_is_nothing(list->operands[1]))
        list = list->operands[0];
    /* A test for absence is the right one. In JavaScript, so is a test of truth. */
    bool is_of_absence =
        list != NULL && value->op == GF_IR_EQUAL
            ? (value->operands[0]->kinds | value->operands[1]->kinds) == GF_IS_NONE
            : semantics->empty_is_true && value->op != GF_IR_LENGTH && value->op != GF_IR_LESS;
    if (is_of_absence && !semantics->errors_are_values)
        return NULL;
    bool is_answer = list == NULL || (value->op == GF_IR_LENGTH && is_measured(value)) ||
                     (list->op >= GF_IR_NOT && list->op <= GF_IR_CONTAINS) ||
                     list->op == GF_IR_MORE || list->op == GF_IR_LENGTH ||
                     list->op == GF_IR_TRUTH || list->op == GF_IR_CONSTANT;
    return is_answer ? NULL : list;
}

/* In C, a list's items are found through a counter that its length bounds. */
static gf_advice is_item(const gf_value *value, void *context)
{
    const gf_trial *each = context;
    if (value->key == gf_value_plain(each->list)->key || value->key == each->list->key)
        return GF_FOUND;
    const gf_value *index = each->is_count ? gf_access_key(value) : NULL;
    const gf_value *bound = gf_value_is(index, GF_IR_PHI) ? gf_block_last(index->block) : NULL;
    return gf_value_is(bound, GF_IR_BRANCH) && gf_slice_reaches(bound, GF_VIA_OPERANDS, each->list)
               ? GF_FOUND
               : GF_GO_ON;
}

/* The kinds of a test's result for a name that is on the list; 0 if it is no such test. */
static unsigned membership(const gf_trial *each, const gf_value *value)
{
    uint32_t first = 0, end = value->count;
    if (value->op == GF_IR_CONTAINS && (gf_value_labels(value->operands[0]) & GF_DENY))
        return 0;
    if (value->op == GF_IR_CONTAINS)
        end = 1;
    else if (value->op == GF_IR_CALL &&
             (value->count > 1 + !(value->flags & GF_ON_RECEIVER) || gf_call_checks(value)) &&
             (value->flags & GF_IS_USED))
        first = !(value->flags & GF_ON_RECEIVER);
    else if (value->op == GF_IR_LESS && value->operands[0]->op == GF_IR_COPY &&
             value->operands[1]->op == GF_IR_COPY)
        return gf_slice(value->operands[0], GF_VIA_PARTS, is_item, (void *)each)
                   ? GF_IS_FALSE
                   : 0; /* `set(a) <= set(list)` */
    else if (value->op != GF_IR_EQUAL && value->op != GF_IR_DIFFERS &&
             value->op != GF_IR_INTERSECT && value->op != GF_IR_AFFIX && value->op != GF_IR_SEARCH)
        return 0;
    if (value->op == GF_IR_EQUAL &&
        (value->operands[0]->op == GF_IR_CONSTANT || gf_value_is_nothing(value->operands[1]) ||
         value->operands[0] == each->list || value->operands[1] == each->list ||
         value->operands[1]->op == GF_IR_CONSTANT))
        return 0;
    for (uint32_t i = first; i < end; i++)
        if (gf_slice(value->operands[i], GF_VIA_PARTS, is_item, (void *)each) != NULL)
            return value->op == GF_IR_DIFFERS ? GF_IS_FALSE : GF_IS_TRUE;
    return 0;
}

static bool is_tested(const gf_value *value)
{
    const gf_value *last = gf_block_last(value->block);
    for (const gf_block *block = value->block;
         last != NULL && block->next[1] == NULL && block->next[0] > block;)
        last = gf_block_last(block = block->next[0]);
    return last != NULL && (last->op == GF_IR_BRANCH || last->op == GF_IR_RETURN) &&
           gf_slice_reaches(last->operands[0], GF_VIA_OPERANDS, value);
}

/* In C a null pointer is an empty list only if the list is a chain. */
static unsigned empty_kinds(const gf_trial *each)
{
    if (!each->function->module->semantics->errors_are_values)
        return GF_IS_EMPTY;
    GF_EACH_VALUE (phi, each->function)
        if (phi->op == GF_IR_PHI && phi->count == 2 && phi->operands[0]->key == each->list->key &&
            phi->operands[1]->op == GF_IR_GET && phi->operands[1]->operands[0] == phi)
            return GF_IS_NONE;
    /* A pointer that is compared with NULL is absent, not empty. */
    if (each->test->op == GF_IR_EQUAL && each->test->operands[0] == each->list &&
        each->test->operands[1]->kinds == GF_IS_NONE)
        return GF_IS_EMPTY;
    GF_EACH_VALUE (value, each->function)
        if ((value->op == GF_IR_GET || value->op == GF_IR_IS_EMPTY || value->op == GF_IR_LENGTH) &&
            value->count > 0 && gf_slice_reaches(value->operands[0], 0, each->list))
            return GF_IS_EMPTY;
    return GF_IS_FALSE;
}

static void solve(gf_trial *each, uint8_t *given)
{
    unsigned kinds = empty_kinds(each);
    size_t count = each->function->count;
    each->is_count = kinds == GF_IS_FALSE;
    GF_EACH_VALUE (value, each->function) {
        unsigned listed = value->block >= each->test->block || value->op != GF_IR_CALL
                              ? membership(each, value)
                              : 0;
        if (listed == 0 || (value->op == GF_IR_CALL && !is_tested(value)))
            continue;
        given[gf_value_index(value)] = listed;
        given[count + gf_value_index(value)] = listed == GF_IS_TRUE ? GF_IS_FALSE : GF_IS_TRUE;
        each->member = each->member ? each->member : value;
    }
    gf_premise premise = {each->test->block, .subject = each->list, .kinds = GF_IS_OTHER};
    each->filled = gf_flow_solve(premise);
    premise.given = given;
    each->listed = gf_flow_solve(premise);
    premise.given = given + count;
    each->unlisted = gf_flow_solve(premise);
    premise.kinds = kinds;
    each->empty = gf_flow_solve(premise);
}

gf_trial gf_trial_solve(const gf_value *test, const gf_value *list)
{
    gf_trial trial = {gf_function_of(test), list, test,
                      .given = gf_alloc(2, gf_function_of(test)->count)};
    solve(&trial, trial.given);
    return trial;
}

void gf_trial_clear(gf_trial *trial)
{
    gf_flow_clear(&trial->empty);
    gf_flow_clear(&trial->filled);
    gf_flow_clear(&trial->listed);
    gf_flow_clear(&trial->unlisted);
    free(trial->given);
}

bool gf_trial_differs(const gf_trial *trial)
{
    /* The edges lie right after the kinds. */
    return memcmp(trial->empty.kinds, trial->unlisted.kinds,
                  trial->function->count + trial->function->block_count) != 0;
}
