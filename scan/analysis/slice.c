#include "scan/analysis/slice.h"

#include <string.h>

enum { MAX_VISITS = 384, TABLE_SIZE = 1024, MAX_USES = 12, MAX_HOPS = 4, MAX_BLOCKS = 24 };

typedef struct search {
    unsigned via, hops; /* of the value that is being visited */
    size_t count;
    const gf_value *queue[MAX_VISITS];
    uint8_t hops_of[MAX_VISITS];
    uint16_t table[TABLE_SIZE]; /* places in the queue, from 1 */
} search;

static void push(search *state, const gf_value *value, unsigned hop)
{
    if (value == NULL || state->count == MAX_VISITS || state->hops + hop > MAX_HOPS)
        return;
    size_t slot = ((uintptr_t)value * UINT64_C(0x9e3779b97f4a7c15)) >> 54;
    for (; state->table[slot] != 0; slot = (slot + 1) % TABLE_SIZE)
        if (state->queue[state->table[slot] - 1] == value)
            return;
    state->hops_of[state->count] = state->hops + hop;
    state->queue[state->count++] = value;
    state->table[slot] = state->count;
}

size_t gf_block_tests(const gf_block *block, const gf_value *tests[GF_MAX_TESTS])
{
    const gf_block *queue[MAX_BLOCKS] = {block};
    size_t found = 0;
    for (size_t i = 0, count = 1; i < count && found < GF_MAX_TESTS; i++) {
        const gf_value *last = gf_block_last(queue[i]);
        if (i > 0 && gf_value_is(last, GF_IR_BRANCH)) {
            if (last->operands[0]->op == GF_IR_MORE && queue[i]->next[1] > block)
                continue;
            tests[found++] = last->operands[0];
        }
        for (uint32_t j = 0; j < queue[i]->predecessor_count && count < MAX_BLOCKS; j++) {
            size_t known = 0;
            while (known < count && queue[known] != queue[i]->predecessors[j])
                known++;
            if (known == count && queue[i]->predecessors[j] < queue[i])
                queue[count++] = queue[i]->predecessors[j];
        }
    }
    return found;
}

static void push_arguments(search *state, const gf_value *parameter)
{
    const gf_function *function = gf_function_of(parameter);
    size_t count = 0;
    for (uint32_t i = 0; function->definition && i < function->definition->count; i++)
        if (function->definition->operands[i]->name == parameter->name)
            push(state, function->definition->operands[i], 1);
    for (const gf_use *use = function->callers; use != NULL && count++ < MAX_USES; use = use->next)
        push(state, gf_call_argument(use->value, parameter), 1);
    for (const gf_use *use = function->decorations; use && count++ < MAX_USES; use = use->next)
        push(state, gf_call_argument(use->value, parameter), 1);
    for (const gf_use *use = gf_function_namesakes(function); use && count++ < MAX_USES;
         use = use->next)
        push(state, gf_call_argument(use->value, parameter), 1);
}

/* What is put into the collection that `read` names, if that is all it is read for. */
static void push_additions(search *state, const gf_value *read)
{
    const gf_value *end = read->block->values + read->block->count;
    for (const gf_value *write = read + 1; write < end; write++) {
        if (write->op == GF_IR_STORE || !gf_value_is_write(write))
            continue;
        /* `table.setdefault(key, []).append(item)` */
        const gf_value *object = write->operands[0]->op == GF_IR_SET
                                     ? write->operands[0]->operands[0]
                                     : write->operands[0];
        if (gf_value_base(object) == gf_value_base(read))
            push(state, gf_write_value(write), 1);
    }
}

static void push_stores(search *state, const gf_symbol *symbol)
{
    size_t count = 0;
    for (const gf_use *use = symbol->uses; use != NULL && count++ < MAX_USES * 4; use = use->next) {
        if (gf_value_is_write(use->value))
            push(state, gf_write_value(use->value), symbol->storage != GF_CAPTURED);
        else if ((use->value->flags & GF_IS_WRITTEN) && (state->via & GF_VIA_PARTS))
            push_additions(state, use->value);
    }
}

static void push_results(search *state, const gf_function *function)
{
    GF_EACH_BLOCK (block, function)
        if (gf_value_is(gf_block_last(block), GF_IR_RETURN))
            push(state, gf_block_last(block)->operands[0], 1);
}

/* How many of its operands the search follows. */
static uint32_t followed_operands(const gf_value *value, unsigned via)
{
    if ((via & GF_VIA_OPERANDS) == GF_VIA_OPERANDS)
        return value->op == GF_IR_CLOSURE ? 0 : value->count;
    switch (value->op) {
    case GF_IR_PHI:
    case GF_IR_KEYWORD:
        return value->count;
    case GF_IR_COPY:
    case GF_IR_STRING:
        return via & GF_VIA_PARTS ? value->count : value->count > 0;
    case GF_IR_CHANGED:
        return via & GF_VIA_PARTS ? 2 : 1;
    case GF_IR_GET:
        return (via & GF_VIA_PARTS) && value->symbol == NULL;
    case GF_IR_ITEM:
    case GF_IR_SPLIT:
    case GF_IR_JOIN:
    case GF_IR_REWRITE:
    case GF_IR_PATH:
    case GF_IR_MINUS:
        return (via & GF_VIA_PARTS) && value->count > 0;
    case GF_IR_COLLECTION:
    case GF_IR_FILL:
    case GF_IR_TEXT:
    case GF_IR_PLUS:
    case GF_IR_INTERSECT:
    case GF_IR_SET:
    case GF_IR_ADD:
    case GF_IR_MERGE:
        return via & GF_VIA_PARTS ? value->count : 0;
    default:
        return 0;
    }
}

static void push_sources(search *state, const gf_value *value)
{
    for (uint32_t i = 0, count = followed_operands(value, state->via); i < count; i++)
        push(state, value->operands[i], 0);
    if (value->op == GF_IR_PARAMETER && (state->via & GF_VIA_CALLERS) && !gf_value_is_self(value))
        push_arguments(state, value);
    if (value->op == GF_IR_CALL && value->function != NULL && (state->via & GF_VIA_RESULTS))
        push_results(state, value->function);
    if ((value->op == GF_IR_LOAD || value->op == GF_IR_GET) && value->symbol != NULL &&
        (value->symbol->storage == GF_CAPTURED || (state->via & GF_VIA_MEMORY)))
        push_stores(state, value->symbol);
    if ((value->op == GF_IR_ADD || value->op == GF_IR_SET) && (state->via & GF_VIA_FILTERS) &&
        value->operands[0]->op == GF_IR_PHI) {
        const gf_value *tests[GF_MAX_TESTS];
        for (size_t i = gf_block_tests(value->block, tests); i-- > 0;)
            push(state, tests[i], 0);
    }
}

const gf_value *gf_slice(const gf_value *from, unsigned via, gf_visitor *visit, void *context)
{
    search state;
    state.via = via;
    state.hops = state.count = 0;
    memset(state.table, 0, sizeof state.table);
    push(&state, from, 0);
    for (size_t i = 0; i < state.count; i++) {
        gf_advice advice = visit(state.queue[i], context);
        if (advice == GF_FOUND)
            return state.queue[i];
        state.hops = state.hops_of[i];
        if (advice == GF_GO_ON)
            push_sources(&state, state.queue[i]);
    }
    return NULL;
}

static gf_advice has_op(const gf_value *value, void *op)
{
    return value->op == *(gf_opcode *)op ? GF_FOUND : GF_GO_ON;
}

const gf_value *gf_slice_op(const gf_value *from, unsigned via, gf_opcode op)
{
    return gf_slice(from, via, has_op, &op);
}

static gf_advice has_labels(const gf_value *value, void *labels)
{
    return value->op != GF_IR_CONSTANT && (gf_value_labels(value) & *(gf_labels *)labels)
               ? GF_FOUND
               : GF_GO_ON;
}

const gf_value *gf_slice_labels(const gf_value *from, unsigned via, gf_labels labels)
{
    return gf_slice(from, via, has_labels, &labels);
}

static gf_advice is_source(const gf_value *value, void *context)
{
    const gf_value *source = context;
    return value->key == source->key && gf_function_of(value) == gf_function_of(source) ? GF_FOUND
                                                                                        : GF_GO_ON;
}

bool gf_slice_reaches(const gf_value *from, unsigned via, const gf_value *source)
{
    return gf_slice(from, via, is_source, (void *)gf_value_plain(source)) != NULL;
}

typedef struct callee_search {
    bool (*wanted)(const gf_function *);
    const gf_function *found;
} callee_search;

static bool is_library(const gf_value *value)
{
    return value->op == GF_IR_LOAD && value->symbol->path != NULL;
}

static gf_advice is_callee(const gf_value *value, void *context)
{
    callee_search *state = context;
    /* A coroutine is made by a call, and runs later. */
    const gf_function *function =
        value->op == GF_IR_CALL ? value->function : gf_value_function(value);
    bool by_name = function == NULL && value->op == GF_IR_GET && value->count == 1 && value->name &&
                   !value->symbol && !is_library(value->operands[0]) && value->name->methods &&
                   gf_function_is_distinct(value->name->methods);
    size_t count = 0;
    for (function = by_name ? value->name->methods : function;
         function != NULL && count++ < MAX_USES;
         function = by_name ? function->next_method : NULL) {
        if (state->wanted(function)) {
            state->found = function;
            return GF_FOUND;
        }
    }
    bool is_method = value->op == GF_IR_GET && value->count == 1 && value->symbol == NULL;
    return count > 0 || is_method ? GF_GO_NO_FURTHER : GF_GO_ON;
}

const gf_function *gf_slice_callee(const gf_value *callee, bool (*wanted)(const gf_function *))
{
    callee_search state = {wanted, NULL};
    gf_slice(callee, GF_VIA_PARTS | GF_VIA_CALLERS | GF_VIA_MEMORY, is_callee, &state);
    return state.found;
}
