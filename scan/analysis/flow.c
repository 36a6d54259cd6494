#include "scan/analysis/flow.h"

#include <stdlib.h>

enum { REACHED = 8, MAX_DEPTH = 12, SOME = GF_IS_TRUE | GF_IS_OTHER };

static const gf_semantics *semantics_of(const gf_flow *paths)
{
    return paths->function->module->semantics;
}

static uint8_t *edges_of(const gf_flow *paths, const gf_block *block)
{
    return &paths->edges[block - paths->function->blocks];
}

bool gf_flow_reach(const gf_flow *paths, const gf_block *block)
{
    return *edges_of(paths, block) & REACHED;
}

bool gf_flow_choose(const gf_flow *paths, const gf_value *phi, uint32_t operand)
{
    const gf_block *from = phi->block->predecessors[operand];
    unsigned edges = *edges_of(paths, from);
    return ((edges & 1) && from->next[0] == phi->block) ||
           ((edges & 2) && from->next[1] == phi->block) ||
           ((edges & 4) && from->on_error == phi->block);
}

static unsigned evaluate(const gf_flow *paths, const gf_value *value, int depth);

static unsigned kinds_within(const gf_flow *paths, const gf_value *value, int depth)
{
    size_t index = (size_t)(value - paths->function->values);
    if (paths->kinds[index] != 0)
        return paths->kinds[index];
    if (paths->earlier[index] == 0 && depth > 0) {
        paths->earlier[index] = GF_IS_ANYTHING; /* for a loop that leads back to it */
        paths->earlier[index] = evaluate(paths, value, depth - 1);
    }
    return paths->earlier[index] ? paths->earlier[index] : GF_IS_ANYTHING;
}

unsigned gf_flow_kinds(const gf_flow *paths, const gf_value *value)
{
    return kinds_within(paths, value, MAX_DEPTH);
}

static unsigned boolean(bool may_hold, bool may_fail)
{
    return (may_hold ? GF_IS_TRUE : 0) | (may_fail ? GF_IS_FALSE : 0);
}

static unsigned truth(const gf_flow *paths, const gf_value *value, unsigned kinds)
{
    /* An element of C's empty string is the zero that ends it. */
    unsigned falsy = semantics_of(paths)->empty_is_true && !gf_value_is_text(value)
                         ? GF_IS_NONE | GF_IS_FALSE
                         : GF_IS_NOTHING;
    return boolean(kinds & ~falsy, kinds & falsy);
}

static unsigned equality(const gf_flow *paths, const gf_value *value, unsigned left, unsigned right)
{
    const gf_value *one = gf_flow_value(paths, value->operands[0]),
                   *other = gf_flow_value(paths, value->operands[1]);
    if (one->key == other->key)
        return GF_IS_TRUE;
    if (gf_value_is_fixed(one) && gf_value_is_fixed(other) && one->op == other->op &&
        left == right && left != GF_IS_NONE && left != GF_IS_FALSE && left != GF_IS_EMPTY)
        return GF_IS_FALSE;
    if (semantics_of(paths)->errors_are_values) {
        unsigned zero = GF_IS_NONE | GF_IS_FALSE;
        left = (left & zero) || gf_value_is_text(one)
                   ? (left & ~GF_IS_NOTHING) | (left & GF_IS_NOTHING ? GF_IS_FALSE : 0)
                   : left;
        right = (right & zero) || gf_value_is_text(other)
                    ? (right & ~GF_IS_NOTHING) | (right & GF_IS_NOTHING ? GF_IS_FALSE : 0)
                    : right;
    }
    bool is_one_value = left == right && __builtin_popcount(left) == 1 && left != GF_IS_OTHER;
    return boolean(left & right, !is_one_value);
}

static unsigned order(unsigned left, unsigned right)
{
    if (right == GF_IS_FALSE)
        return boolean(left & GF_IS_NEGATIVE, left & ~GF_IS_NEGATIVE);
    if (left == GF_IS_FALSE)
        return boolean(right & SOME, right & ~SOME);
    if (right == GF_IS_TRUE)
        return boolean(left & ~SOME, left & SOME);
    return GF_IS_BOOLEAN;
}

static unsigned merge(const gf_flow *paths, const gf_value *phi, int depth)
{
    unsigned chosen = 0, all = 0;
    for (uint32_t i = 0; i < phi->count; i++) {
        if (gf_flow_choose(paths, phi, i))
            chosen |= kinds_within(paths, phi->operands[i], depth);
    }
    /* Before the start, or at it, any way may have been taken. */
    if (chosen != 0 && phi->block != paths->premise.start)
        return chosen;
    for (uint32_t i = 0; i < phi->count && all != GF_IS_ANYTHING; i++)
        all |= kinds_within(paths, phi->operands[i], depth);
    return all;
}

/* A name that is spelled as a constant is seldom zero, unless it stands for success. */
static unsigned named_constant(const gf_flow *paths, const gf_value *value)
{
    gf_labels labels = gf_name_labels(value->name);
    if (!(labels & GF_CAPITALS) || (labels & GF_PLURAL) || !semantics_of(paths)->errors_are_values)
        return GF_IS_ANYTHING;
    return labels & GF_SUCCESS                          ? GF_IS_FALSE
           : labels & (GF_REFUSAL | GF_ERROR | GF_DENY) ? GF_IS_OTHER
                                                        : GF_IS_ANYTHING;
}

static unsigned compute(const gf_flow *paths, const gf_value *value, int depth)
{
    unsigned first = kinds_within(paths, value->operands[0], depth);
    unsigned second = value->count > 1 ? kinds_within(paths, value->operands[1], depth) : 0;
    bool is_empty = !(first & ~GF_IS_NOTHING), has_some = !(first & GF_IS_NOTHING);
    switch (value->op) {
    case GF_IR_NOT:
        first = truth(paths, value->operands[0], first);
        return boolean(first & GF_IS_FALSE, first & GF_IS_TRUE);
    case GF_IR_TRUTH:
    case GF_IR_BRANCH:
        return truth(paths, value->operands[0], first);
    case GF_IR_EQUAL:
        return equality(paths, value, first, second);
    case GF_IR_LESS:
        /* A loop's counter is not negative. */
        return order(value->operands[0]->op == GF_IR_PHI && second == GF_IS_FALSE &&
                             first == GF_IS_ANYTHING
                         ? SOME
                         : first,
                     second);
    case GF_IR_LENGTH:
        return (has_some ? 0 : GF_IS_FALSE) | (is_empty ? 0 : SOME);
    case GF_IR_IS_EMPTY:
        return boolean(!has_some, !is_empty);
    case GF_IR_MORE:
    case GF_IR_CONTAINS:
        return boolean(!is_empty, true);
    case GF_IR_INTERSECT:
        if (is_empty || !(second & ~GF_IS_NOTHING))
            return semantics_of(paths)->errors_are_values ? GF_IS_FALSE : GF_IS_EMPTY;
        return GF_IS_ANYTHING;
    case GF_IR_GET:
        if (value->count == 2 && second == GF_IS_FALSE && first == GF_IS_EMPTY)
            return GF_IS_NONE;
        return value->count == 2 && second == GF_IS_FALSE && has_some ? GF_IS_OTHER
                                                                      : GF_IS_ANYTHING;
    default: /* a copy */
        return value->count > 1 && value->op == GF_IR_COPY
                   ? GF_IS_EMPTY | GF_IS_OTHER
                   : (has_some ? 0 : GF_IS_EMPTY) | (is_empty ? 0 : GF_IS_OTHER);
    }
}

static unsigned evaluate(const gf_flow *paths, const gf_value *value, int depth)
{
    const gf_premise *premise = &paths->premise;
    if (premise->subject != NULL && value->key == premise->subject->key)
        return premise->kinds;
    if (premise->given != NULL && premise->given[value - paths->function->values] != 0)
        return premise->given[value - paths->function->values];
    switch (value->op) {
    case GF_IR_CONSTANT:
        return value->kinds;
    case GF_IR_PHI:
        return merge(paths, value, depth);
    case GF_IR_COLLECTION:
        return value->count > 0 ? GF_IS_OTHER : GF_IS_EMPTY;
    case GF_IR_TEXT:
    case GF_IR_CLOSURE:
    case GF_IR_CAUGHT:
        return GF_IS_OTHER;
    case GF_IR_CHANGED:
        return value->operands[1]->op == GF_IR_ADD ? GF_IS_OTHER : GF_IS_ANYTHING;
    case GF_IR_LOAD:
        return named_constant(paths, value);
    case GF_IR_NOT:
    case GF_IR_TRUTH:
    case GF_IR_BRANCH:
    case GF_IR_EQUAL:
    case GF_IR_LESS:
    case GF_IR_LENGTH:
    case GF_IR_IS_EMPTY:
    case GF_IR_MORE:
    case GF_IR_CONTAINS:
    case GF_IR_INTERSECT:
    case GF_IR_GET:
    case GF_IR_COPY:
    case GF_IR_JOIN:
    case GF_IR_SPLIT:
        return value->count > 0 ? compute(paths, value, depth) : GF_IS_ANYTHING;
    default:
        return GF_IS_ANYTHING;
    }
}

const gf_value *gf_flow_value(const gf_flow *paths, const gf_value *value)
{
    for (int depth = 0; value->op == GF_IR_PHI && depth < MAX_DEPTH; depth++) {
        const gf_value *only = NULL;
        for (uint32_t i = 0; i < value->count; i++) {
            if (!gf_flow_choose(paths, value, i) || value->operands[i] == value)
                continue;
            if (only != NULL && only != value->operands[i])
                return value;
            only = value->operands[i];
        }
        if (only == NULL || value->block == paths->premise.start)
            break;
        value = only;
    }
    return value;
}

/* True if anything changed. */
static bool visit(gf_flow *paths, const gf_block *block)
{
    bool changed = false;
    GF_EACH_VALUE (value, block) {
        uint8_t *known = &paths->kinds[value - paths->function->values];
        unsigned kinds =
            *known == GF_IS_ANYTHING ? *known : *known | evaluate(paths, value, MAX_DEPTH);
        changed |= kinds != *known;
        *known = kinds;
    }
    const gf_value *last = gf_block_last(block);
    unsigned edges = gf_value_is(last, GF_IR_RAISE) ? 4 : 1;
    if (gf_value_is(last, GF_IR_BRANCH)) {
        unsigned kinds = gf_flow_kinds(paths, last);
        edges = (kinds & GF_IS_TRUE ? 1 : 0) | (kinds & GF_IS_FALSE ? 2 : 0);
    }
    for (int edge = 0; edge < 3; edge++) {
        const gf_block *next = edge < 2 ? block->next[edge] : block->on_error;
        size_t index = next ? (size_t)(next - paths->function->blocks) : 0;
        if (next == NULL || !(edges >> edge & 1) ||
            (index >= paths->premise.avoid_first && index < paths->premise.avoid_end))
            continue;
        changed |= !(*edges_of(paths, block) >> edge & 1);
        *edges_of(paths, block) |= 1 << edge;
        *edges_of(paths, next) |= REACHED;
    }
    return changed;
}

gf_flow gf_flow_solve(gf_premise premise)
{
    const gf_function *function = premise.start->function;
    gf_flow paths = {premise, function, gf_alloc(function->count * 2 + function->block_count, 1),
                     NULL, NULL};
    paths.edges = paths.kinds + function->count;
    paths.earlier = paths.edges + function->block_count;
    *edges_of(&paths, premise.start) = REACHED;
    for (bool changed = true; changed;) {
        changed = false;
        GF_EACH_BLOCK (block, function)
            changed |= gf_flow_reach(&paths, block) && visit(&paths, block);
    }
    return paths;
}

void gf_flow_clear(gf_flow *paths)
{
    free(paths->kinds);
    *paths = (gf_flow){0};
}

bool gf_block_leads_to(const gf_block *from, const gf_block *to)
{
    gf_flow paths = gf_flow_solve((gf_premise){.start = from});
    bool leads = gf_flow_reach(&paths, to);
    gf_flow_clear(&paths);
    return leads;
}
