#include "scan/analysis/decision.h"

#include <ctype.h>

#include "scan/analysis/slice.h"

enum { MAX_CALLERS = 6, MAX_JUMPS = 6, MAX_VALUES = 4000, SOME = GF_IS_TRUE | GF_IS_OTHER };

static bool says_refusal(const gf_value *value)
{
    gf_labels labels = gf_name_labels(value->name);
    /* A status that is compared with is someone else's. */
    if (value != gf_block_last(value->block) && value[1].op == GF_IR_EQUAL)
        return false;
    if (value->op == GF_IR_CONSTANT)
        return (labels & GF_REFUSAL) || gf_is_one_of(gf_name_text(value->name), "401 403") ||
               gf_labels_have(labels, GF_DEMAND, GF_AUTH);
    if (value->op == GF_IR_KEYWORD || value->op == GF_IR_SET) {
        const gf_value *stored = value->operands[value->count - 1];
        return stored->op == GF_IR_CONSTANT && !(labels & GF_PLURAL) &&
               (stored->kinds == GF_IS_TRUE ? labels & GF_REFUSAL
                                            : stored->kinds == GF_IS_FALSE && (labels & GF_CHECK));
    }
    if (labels & (GF_ASK | GF_PLURAL))
        return false;
    /* A promise's `reject` is handed in. */
    if (value->op == GF_IR_CALL)
        return (labels & GF_REFUSAL) &&
               ((value->flags & GF_ON_RECEIVER)
                    ? !(labels & GF_ONE_WORD) || gf_value_is_self(value->operands[0])
                    : value->operands[0]->op == GF_IR_LOAD &&
                          value->operands[0]->symbol->storage != GF_CAPTURED);
    return gf_value_is_fixed(value)
               ? labels & (GF_REFUSAL | GF_DENY)
               : value->op == GF_IR_LOAD && (labels & GF_REFUSAL) &&
                     (value->symbol->bases != NULL || !value->symbol->is_defined);
}

/* Whether the block goes straight on to leave the function, or to the next round of a loop. */
static bool leaves(const gf_block *block)
{
    for (int jumps = 0; jumps < MAX_JUMPS && block->next[1] == NULL; jumps++) {
        if (block->next[0] == NULL || block->next[0] <= block)
            return true;
        block = block->next[0];
        /* Where paths join, only a bare return is still this path's own. */
        GF_EACH_VALUE (value, block)
            if (block->predecessor_count > 1 && value->op == GF_IR_CALL)
                return false;
    }
    return false;
}

void gf_function_mark_refusals(gf_function *function)
{
    bool has_branched = false;
    for (gf_block *block = function->blocks; block < function->blocks + function->block_count;
         block++) {
        has_branched |= block->next[1] != NULL || block->tried_end > 0;
        GF_EACH_VALUE (value, block) {
            if (has_branched && block->refusal == NULL && value->name != NULL &&
                says_refusal(value) && leaves(block))
                block->refusal = value;
        }
        function->summary.refuses |= block->refusal != NULL;
    }
}

bool gf_call_enforces(const gf_value *call)
{
    if (call->op != GF_IR_CALL || (call->function != NULL && call->function->is_constructor))
        return false;
    gf_labels labels = gf_name_labels(call->name);
    if (call->flags & GF_ON_RECEIVER && (labels & GF_VERIFY))
        labels |= gf_value_labels(call->operands[0]) & (GF_AUTH | GF_RIGHTS) ? GF_CHECK : 0;
    if (gf_labels_have(labels, GF_CHECK, GF_VERIFY))
        return true;
    if (call->function == NULL || !call->function->summary.refuses || (call->flags & GF_IS_USED) ||
        call->function->block_count > 24)
        return false;
    GF_EACH_BLOCK (block, call->function)
        if (block->refusal != NULL && gf_value_is(gf_block_last(block), GF_IR_RAISE))
            return true;
    return false;
}

/* `policy.permits(name)` and `may_write(session, path)`. */
static bool asks_permission(const gf_value *call)
{
    gf_labels labels = 0;
    if (isupper((unsigned char)*gf_name_text(call->name)))
        return false; /* it makes an object */
    for (uint32_t i = 0; (gf_name_labels(call->name) & GF_PERMITS) && i < call->count; i++)
        labels |= i > 0 || (call->flags & GF_ON_RECEIVER) ? gf_value_labels(call->operands[i]) : 0;
    return labels & (GF_SESSION | GF_REQUEST | GF_AUTH | GF_RIGHTS);
}

bool gf_call_checks(const gf_value *call)
{
    return call->op == GF_IR_CALL && ((gf_name_labels(call->name) & GF_CHECK) ||
                                      gf_call_enforces(call) || asks_permission(call));
}

bool gf_value_says_allow(const gf_value *value)
{
    gf_labels labels = gf_name_labels(value->name);
    if (gf_value_is_fixed(value))
        return (labels & GF_ONE_WORD || value->op != GF_IR_CONSTANT) &&
               !(labels & (GF_PLURAL | GF_DENY | GF_ERROR)) &&
               ((labels & GF_ALLOW) || gf_labels_have(labels, GF_SUCCESS, GF_AUTH));
    if (value->op == GF_IR_KEYWORD && value->operands[0]->op == GF_IR_CONSTANT &&
        value->operands[0]->kinds == GF_IS_TRUE)
        return gf_labels_have(labels, GF_ALLOW, GF_ONE_WORD);
    if (value->op != GF_IR_KEYWORD && value->op != GF_IR_COLLECTION && value->op != GF_IR_CALL)
        return false;
    for (uint32_t i = value->op == GF_IR_CALL; i < value->count && i < 4; i++)
        if (value->operands[i] < value &&
            (value->op != GF_IR_CALL || value->operands[i]->op == GF_IR_KEYWORD) &&
            gf_value_says_allow(value->operands[i]))
            return true;
    return false;
}

/* Of a pair such as `(True, reason)`, the first part counts. */
static unsigned result_kinds(const gf_flow *paths, const gf_value *exit)
{
    const gf_value *result = gf_flow_value(paths, exit->operands[0]);
    if (result->op == GF_IR_COLLECTION && result->count == 2 &&
        gf_value_plain(result->operands[0])->op == GF_IR_CONSTANT &&
        (gf_value_plain(result->operands[0])->kinds & GF_IS_BOOLEAN))
        return gf_value_plain(result->operands[0])->kinds;
    return gf_flow_kinds(paths, exit->operands[0]);
}

/* A pair that starts with a no, or a record such as `{valid: false}` or `{user: null}`. */
static bool says_no(const gf_value *result)
{
    const gf_value *field =
        result->op == GF_IR_COLLECTION && result->count > 0 ? result->operands[0] : NULL;
    if (field == NULL || (gf_name_labels(field->name) & GF_DENY))
        return false;
    unsigned kinds = gf_value_plain(field)->kinds;
    return kinds == GF_IS_FALSE || (kinds == GF_IS_NONE && field->op == GF_IR_KEYWORD &&
                                    !(gf_name_labels(field->name) & GF_ERROR));
}

bool gf_return_allows(const gf_flow *paths, const gf_value *exit, gf_answer answer)
{
    if (!gf_value_is(exit, GF_IR_RETURN) || exit->block->refusal != NULL)
        return false;
    const gf_value *result = gf_flow_value(paths, exit->operands[0]);
    if (gf_value_says_allow(result))
        return true;
    unsigned kinds = result_kinds(paths, exit);
    return !says_no(result) && !(kinds & ~answer.allowing) &&
           (kinds != GF_IS_OTHER || !(answer.allowing & GF_IS_TRUE));
}

bool gf_return_refuses(const gf_flow *paths, const gf_value *exit, gf_answer answer)
{
    return gf_value_is(exit, GF_IR_RETURN) && !(result_kinds(paths, exit) & ~answer.refusing);
}

static bool may_refuse(const gf_flow *paths, const gf_block *block, gf_answer answer)
{
    if (!gf_flow_reach(paths, block))
        return false;
    const gf_value *last = gf_block_last(block);
    return block->refusal != NULL ||
           (gf_value_is(last, GF_IR_RETURN) && (result_kinds(paths, last) & answer.refusing));
}

/* Whether `usual` ends with the same call, as a middleware does with the next in its chain. */
static bool ends_alike(const gf_flow *usual, const gf_value *exit)
{
    if ((gf_name_labels(exit->operands[0]->name) & GF_ERROR) || says_no(exit->operands[0]))
        return false;
    GF_EACH_BLOCK (block, usual->function) {
        const gf_value *last = gf_block_last(block);
        if (gf_flow_reach(usual, block) && block->refusal == NULL &&
            gf_value_is(last, GF_IR_RETURN) && last->operands[0]->key == exit->operands[0]->key)
            return true;
    }
    return false;
}

/* Whether all that `usual` does after a check is to return. */
static bool only_checks(const gf_flow *usual, const gf_value *refusal)
{
    GF_EACH_BLOCK (block, usual->function)
        GF_EACH_VALUE (value, block)
            if (block > refusal->block && gf_flow_reach(usual, block) && block->refusal == NULL &&
                (value->op == GF_IR_CALL || gf_value_is_write(value)) && leaves(block) &&
                !gf_value_is(gf_block_last(block), GF_IR_RAISE))
                return false;
    return true;
}

const gf_value *gf_flow_skipped_refusal(const gf_flow *odd, const gf_flow *usual, gf_answer answer)
{
    const gf_value *skipped = NULL;
    bool goes_on = false;
    GF_EACH_BLOCK (block, odd->function)
        if (skipped == NULL && may_refuse(usual, block, answer) && !may_refuse(odd, block, answer))
            skipped = block->refusal ? block->refusal : gf_block_last(block);
    GF_EACH_BLOCK (block, odd->function) {
        const gf_value *last = gf_block_last(block);
        bool returns = gf_value_is(last, GF_IR_RETURN);
        if (skipped == NULL || !gf_flow_reach(odd, block))
            continue;
        if (gf_flow_reach(usual, block)) {
            goes_on |= returns && block->refusal == NULL && !gf_return_refuses(odd, last, answer);
        } else if (block->refusal != NULL || gf_value_is(last, GF_IR_RAISE)) {
            return NULL;
        } else if (returns) {
            bool is_bare = last->operands[0]->op == GF_IR_CONSTANT;
            if (!gf_return_allows(odd, last, answer) &&
                !(ends_alike(usual, last) &&
                  (!is_bare || (!answer.refusing && only_checks(usual, skipped)))))
                return NULL;
            goes_on = true;
        }
    }
    return goes_on ? skipped : NULL;
}

static bool is_effect(const gf_value *value)
{
    if (value->op == GF_IR_RETURN)
        return value->operands[0]->op != GF_IR_CONSTANT;
    return (value->op == GF_IR_CALL && !(gf_name_labels(value->name) & GF_NOISE)) ||
           value->op == GF_IR_SPAWN || value->op == GF_IR_YIELD;
}

/* Whether that value, or a call like it, is computed along `paths`. */
static bool is_reached_alike(const gf_flow *paths, const gf_value *value)
{
    GF_EACH_VALUE (other, paths->function)
        if ((other == value || (value->op == GF_IR_CALL && other->key == value->key)) &&
            gf_flow_reach(paths, other->block))
            return true;
    return false;
}

bool gf_refusal_protects(const gf_value *refusal, const gf_flow *odd, const gf_flow *usual)
{
    gf_flow refused = gf_flow_solve((gf_premise){.start = refusal->block});
    const gf_block *branch =
        refusal->block->predecessor_count ? refusal->block->predecessors[0] : refusal->block;
    bool protects = false;
    GF_EACH_VALUE (value, odd->function) {
        if (protects || value->block <= branch || value->block->refusal != NULL ||
            !is_effect(value) || !gf_flow_reach(usual, value->block) ||
            !is_reached_alike(odd, value))
            continue;
        /* A `finally` has a copy on every way out. */
        protects = true;
        GF_EACH_VALUE (copy, odd->function)
            protects &= copy->line != value->line || !gf_flow_reach(&refused, copy->block);
    }
    gf_flow_clear(&refused);
    return protects;
}

static bool returns_named_status(const gf_function *function)
{
    GF_EACH_BLOCK (block, function) {
        const gf_value *last = gf_block_last(block);
        const gf_value *named =
            gf_value_is(last, GF_IR_RETURN) ? gf_slice_op(last->operands[0], 0, GF_IR_LOAD) : NULL;
        if (named != NULL && gf_value_is_fixed(named))
            return true;
    }
    return false;
}

bool gf_function_is_check(const gf_function *function)
{
    gf_labels labels = gf_name_labels(function->name);
    if (function->is_constructor || (labels & (GF_ERROR | GF_COUNTED)) ||
        ((labels & GF_PLURAL) && !(labels & (GF_ASK | GF_VERIFY))))
        return false;
    return (labels & GF_CHECK) ||
           ((labels & GF_PERMITS) &&
            gf_function_parameter(function, GF_CALLER | GF_REQUEST | GF_TOOL) != NULL);
}

static gf_answer answer_by_name(const gf_function *function)
{
    if (!gf_function_is_check(function) ||
        (function->module->semantics->errors_are_values && returns_named_status(function)))
        return (gf_answer){0};
    /* `is_blocked` and `needs_approval` say yes to stop the caller. */
    if (function->name->labels & (GF_DENY | GF_DEMAND))
        return (gf_answer){GF_IS_FALSE, GF_IS_TRUE, NULL, false};
    return (gf_answer){GF_IS_TRUE, GF_IS_FALSE, NULL, false};
}

static bool decides_a_branch(const gf_value *call)
{
    size_t count = 0;
    for (const gf_block *block = call->block;
         block < gf_function_of(call)->blocks + gf_function_of(call)->block_count && count < 6;
         block++)
        if (block->next[1] != NULL && ++count &&
            gf_slice_reaches(gf_block_last(block)->operands[0], GF_VIA_OPERANDS, call))
            return true;
    return false;
}

static const unsigned each_kind[] = {GF_IS_NONE, GF_IS_FALSE,    GF_IS_EMPTY,
                                     GF_IS_TRUE, GF_IS_NEGATIVE, GF_IS_OTHER};

enum { KINDS = GF_COUNT(each_kind) };

/* Whether one of the `nearest` tests that lead to a block is about the call's result. */
static bool is_decided_by(const gf_block *block, const gf_value *call, size_t nearest)
{
    const gf_value *tests[GF_MAX_TESTS];
    for (size_t i = 0, count = gf_block_tests(block, tests); i < count && i < nearest; i++)
        if (gf_slice_reaches(tests[i], GF_VIA_OPERANDS, call))
            return true;
    return false;
}

/* Some results lead straight to a refusal, and the others do not. */
static gf_answer answer_by_refusal(const gf_value *call, const gf_flow paths[KINDS])
{
    GF_EACH_BLOCK (block, gf_function_of(call)) {
        unsigned refusing = 0, certain = 0;
        const gf_value *tests[GF_MAX_TESTS];
        if (block->refusal == NULL || block < call->block || !is_decided_by(block, call, 1))
            continue;
        gf_block_tests(block, tests);
        for (size_t i = 0; i < KINDS; i++) {
            unsigned kinds = gf_flow_kinds(&paths[i], tests[0]);
            refusing |= gf_flow_reach(&paths[i], block) ? each_kind[i] : 0;
            certain |= __builtin_popcount(kinds) == 1 ? each_kind[i] : 0;
        }
        /* A result that is only compared with some named constant says nothing by its kind. */
        if (refusing != GF_IS_ANYTHING && (certain & ~refusing) &&
            gf_flow_reach(&paths[__builtin_ctz(certain & ~refusing)], tests[0]->block))
            return (gf_answer){certain & ~refusing, refusing, call, certain == GF_IS_ANYTHING};
    }
    return (gf_answer){0};
}

/* Some results get round a refusal that the others can meet. */
static gf_answer answer_by_skipping(const gf_value *call, const gf_flow paths[KINDS],
                                    gf_answer outer)
{
    gf_answer answer = {.use = call};
    for (size_t i = 0; i < KINDS; i++) {
        for (size_t j = 0; j < KINDS; j++) {
            const gf_value *refusal =
                i == j ? NULL : gf_flow_skipped_refusal(&paths[i], &paths[j], outer);
            if (refusal != NULL && is_decided_by(refusal->block, call, 2)) {
                answer.allowing |= each_kind[i];
                answer.refusing |= each_kind[j];
            }
        }
    }
    answer.allowing &= ~answer.refusing;
    return answer.allowing ? answer : (gf_answer){0};
}

static gf_answer answer_by_use(const gf_value *call)
{
    const gf_function *caller = gf_function_of(call);
    gf_answer outer = answer_by_name(caller);
    if ((!caller->summary.refuses && !outer.refusing) || caller->count > MAX_VALUES ||
        !decides_a_branch(call))
        return (gf_answer){0};
    gf_flow paths[KINDS];
    for (size_t i = 0; i < KINDS; i++)
        paths[i] = gf_flow_solve((gf_premise){call->block, .subject = call, .kinds = each_kind[i]});
    gf_answer answer = answer_by_refusal(call, paths);
    answer = answer.allowing ? answer : answer_by_skipping(call, paths, outer);
    for (size_t i = 0; i < KINDS; i++)
        gf_flow_clear(&paths[i]);
    return answer;
}

gf_answer gf_function_answer(const gf_function *function)
{
    gf_answer named = answer_by_name(function);
    size_t count = 0;
    for (const gf_use *use = function->callers;
         use && !function->is_constructor && count++ < MAX_CALLERS; use = use->next) {
        gf_answer answer =
            use->value->flags & GF_IS_USED ? answer_by_use(use->value) : (gf_answer){0};
        /* A caller that seems to contradict the name has been misread, unless results are codes. */
        if (answer.allowing != 0 &&
            (!(answer.allowing & named.refusing) || function->module->semantics->errors_are_values))
            return answer;
    }
    return named;
}
