/* Replaces each load of a local by the value that it holds there, with a phi where paths join. */
#include <stdlib.h>

#include "scan/ir/builder.h"

/* The value of a local at the start or the end of a block. */
typedef struct definition {
    const gf_local *local;
    uint32_t point;
    gf_value *value;
} definition;

typedef struct conversion {
    gf_builder *builder;
    definition *table;
    size_t size, used;
    size_t first_phi; /* among the builder's values */
} conversion;

static gf_draft_block *draft_of(const gf_block *block)
{
    return (gf_draft_block *)block;
}

static uint32_t start_of(const gf_block *block)
{
    return draft_of(block)->index * 2;
}

static uint32_t end_of(const gf_block *block)
{
    return start_of(block) + 1;
}

static definition *slot_of(const conversion *work, const gf_local *local, uint32_t point)
{
    size_t index = (((uintptr_t)local + point) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    for (;; index++) {
        definition *slot = &work->table[index & (work->size - 1)];
        if (slot->local == NULL || (slot->local == local && slot->point == point))
            return slot;
    }
}

static void define(conversion *work, const gf_local *local, uint32_t point, gf_value *value)
{
    if (++work->used * 2 > work->size) {
        definition *old = work->table;
        work->size *= 4;
        work->table = gf_alloc(work->size, sizeof *old);
        for (size_t i = 0; i < work->size / 4; i++)
            if (old[i].local != NULL)
                *slot_of(work, old[i].local, old[i].point) = old[i];
        free(old);
    }
    *slot_of(work, local, point) = (definition){local, point, value};
}

static gf_block *successor(const gf_block *block, int index)
{
    return index < 2 ? block->next[index] : block->on_error;
}

/* Finds the blocks that can be reached, and gives each its predecessors among those. */
static void connect(gf_builder *builder)
{
    gf_block **queue = gf_alloc(builder->blocks.count, sizeof *queue);
    size_t count = 0;
    queue[count++] = &builder->blocks.items[0]->block;
    draft_of(queue[0])->reached = true;
    for (size_t i = 0; i < count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            gf_block *next = successor(queue[i], edge);
            if (next != NULL && next->predecessor_count++ == 0 && !draft_of(next)->reached) {
                draft_of(next)->reached = true;
                queue[count++] = next;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        queue[i]->predecessors = gf_arena_alloc(&builder->file->module->arena,
                                                queue[i]->predecessor_count, sizeof *queue);
        queue[i]->predecessor_count = 0;
    }
    for (size_t i = 0; i < builder->blocks.count; i++) {
        gf_block *block = &builder->blocks.items[i]->block;
        for (int edge = 0; edge < 3 && draft_of(block)->reached; edge++)
            if (successor(block, edge) != NULL)
                successor(block, edge)->predecessors[successor(block, edge)->predecessor_count++] =
                    block;
    }
    free(queue);
}

/* Its operands are filled later. */
static gf_value *add_phi(conversion *work, const gf_block *block, gf_local *local, uint32_t line)
{
    gf_builder *builder = work->builder;
    builder->file->budget -= block->predecessor_count;
    if (block->predecessor_count == 0 || builder->file->budget < 0)
        return work->builder->undefined;
    gf_draft *phi = gf_arena_alloc(&builder->file->scratch, 1,
                                   sizeof *phi + block->predecessor_count * sizeof(gf_value *));
    *phi = (gf_draft){{GF_IR_PHI, .count = block->predecessor_count, .line = line, .block = block,
                       .bound = local->name, .operands = (gf_value **)(phi + 1)},
                      .local = local};
    GF_PUSH(&builder->values, phi);
    return &phi->value;
}

static gf_value *value_at_start(conversion *work, const gf_block *block, gf_local *local,
                                uint32_t line)
{
    const gf_block *each = block;
    gf_value *value = NULL;
    while ((value = slot_of(work, local, start_of(each))->value) == NULL) {
        if (each->predecessor_count != 1) {
            value = add_phi(work, each, local, line);
            define(work, local, start_of(each), value);
            break;
        }
        each = each->predecessors[0];
        if ((value = slot_of(work, local, end_of(each))->value) != NULL)
            break;
    }
    if (each != block)
        define(work, local, start_of(block), value);
    return value;
}

static bool is_placeholder(const gf_draft *draft)
{
    return draft->local != NULL && draft->value.op == GF_IR_LOAD;
}

/* What can be settled within a block. */
static void settle(conversion *work, gf_draft *draft)
{
    gf_local *local = draft->local;
    if (local->in_memory || (local->symbol != NULL && draft->value.op == GF_IR_STORE)) {
        draft->value.symbol = local->symbol;
        draft->value.name = local->name;
    }
    if (local->in_memory) {
        draft->local = NULL;
        draft->replacement = NULL;
    } else if (draft->value.op == GF_IR_STORE) {
        define(work, local, end_of(draft->value.block), draft->value.operands[0]);
    } else if (local->assignments > 1 || draft->replacement == NULL) {
        draft->replacement = slot_of(work, local, end_of(draft->value.block))->value;
    }
}

static gf_value *resolved(gf_value *value)
{
    gf_value *end = value;
    while (((gf_draft *)end)->replacement != NULL)
        end = ((gf_draft *)end)->replacement;
    for (gf_value *next = NULL; value != end; value = next) {
        next = ((gf_draft *)value)->replacement;
        ((gf_draft *)value)->replacement = end;
    }
    return end;
}

/* True if the phi has only one value besides itself, and was replaced by that. */
static bool simplify(conversion *work, gf_draft *phi)
{
    gf_value *only = NULL;
    for (uint32_t i = 0; i < phi->value.count; i++) {
        gf_value *operand = resolved(phi->value.operands[i]);
        if (operand == &phi->value || operand == only)
            continue;
        if (only != NULL)
            return false;
        only = operand;
    }
    phi->replacement = only ? only : work->builder->undefined;
    return true;
}

static void replace_locals(conversion *work)
{
    gf_builder *builder = work->builder;
    for (size_t i = 0; i < work->first_phi; i++)
        if (builder->values.items[i]->local != NULL)
            settle(work, builder->values.items[i]);
    for (size_t i = 0; i < builder->values.count; i++) {
        gf_draft *draft = builder->values.items[i];
        const gf_block *block = draft->value.block;
        if (is_placeholder(draft) && draft->replacement == NULL) {
            gf_value *value = value_at_start(work, block, draft->local, draft->value.line);
            draft->replacement =
                resolved(value) == &draft->value ? work->builder->undefined : value;
        }
        for (uint32_t j = 0; i >= work->first_phi && j < block->predecessor_count; j++) {
            gf_value *value = slot_of(work, draft->local, end_of(block->predecessors[j]))->value;
            draft->value.operands[j] = value ? value
                                             : value_at_start(work, block->predecessors[j],
                                                              draft->local, draft->value.line);
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = builder->values.count; i-- > work->first_phi;)
            changed |= builder->values.items[i]->replacement == NULL &&
                       simplify(work, builder->values.items[i]);
    }
}

/* Of a value's variables, the one whose name says most is remembered. */
static void bind(gf_value *value, gf_name *name)
{
    if (name != NULL && value->op != GF_IR_PARAMETER &&
        (value->bound == NULL ||
         __builtin_popcountll(name->labels) > __builtin_popcountll(value->bound->labels)))
        value->bound = name;
}

static bool is_kept(const gf_draft *draft)
{
    bool only_local = draft->value.op == GF_IR_STORE && draft->value.symbol == NULL;
    return draft->replacement == NULL && !only_local && draft_of(draft->value.block)->reached;
}

/* Gives each value that stays its place in the function: a block's phis come first. */
static void lay_out(conversion *work)
{
    gf_builder *builder = work->builder;
    gf_function *function = builder->function;
    gf_arena *arena = &function->module->arena;
    for (size_t i = 0; i < builder->values.count; i++) {
        gf_draft *draft = builder->values.items[i];
        draft_of(draft->value.block)->block.count += is_kept(draft);
        function->count += is_kept(draft);
        if (draft->value.op == GF_IR_STORE && draft->local != NULL)
            bind(resolved(draft->value.operands[0]), draft->local->name);
    }
    function->values = gf_arena_alloc(arena, function->count, sizeof(gf_value));
    function->block_count = builder->blocks.count;
    function->blocks = gf_arena_alloc(arena, function->block_count, sizeof(gf_block));
    for (size_t i = 0, used = 0; i < builder->blocks.count; i++) {
        gf_block *block = &builder->blocks.items[i]->block;
        block->values = function->values + used;
        used += block->count;
        block->count = 0;
    }
    for (size_t i = 0; i < builder->values.count; i++) {
        gf_draft *draft = builder->values.items[(work->first_phi + i) % builder->values.count];
        gf_block *block = &draft_of(draft->value.block)->block;
        if (is_kept(draft))
            draft->final = &block->values[block->count++];
    }
}

static gf_block *final_block(const gf_function *function, const gf_block *block)
{
    return block ? &function->blocks[draft_of(block)->index] : NULL;
}

static void copy_code(conversion *work)
{
    gf_builder *builder = work->builder;
    gf_function *function = builder->function;
    size_t total = 0;
    for (size_t i = 0; i < builder->values.count; i++)
        total += builder->values.items[i]->final ? builder->values.items[i]->value.count : 0;
    gf_value **operands = gf_arena_alloc(&function->module->arena, total, sizeof *operands);
    for (size_t i = 0; i < builder->values.count; i++) {
        const gf_draft *draft = builder->values.items[i];
        if (draft->final == NULL)
            continue;
        *draft->final = draft->value;
        draft->final->block = final_block(function, draft->value.block);
        draft->final->operands = operands;
        for (uint32_t j = 0; j < draft->value.count; j++) {
            gf_value *operand = ((gf_draft *)resolved(draft->value.operands[j]))->final;
            *operands++ = operand ? operand : ((gf_draft *)work->builder->undefined)->final;
        }
    }
    for (size_t i = 0; i < builder->blocks.count; i++) {
        gf_block *block = &function->blocks[i];
        if (builder->blocks.items[i]->reached)
            *block = builder->blocks.items[i]->block;
        block->function = function;
        block->next[0] = final_block(function, block->next[0]);
        block->next[1] = final_block(function, block->next[1]);
        block->on_error = final_block(function, block->on_error);
        for (uint32_t j = 0; j < block->predecessor_count; j++)
            block->predecessors[j] = final_block(function, block->predecessors[j]);
    }
}

void gf_builder_finish(gf_builder *builder)
{
    conversion work = {builder, gf_alloc(64, sizeof(definition)), .size = 64,
                       .first_phi = builder->values.count};
    connect(builder);
    replace_locals(&work);
    lay_out(&work);
    copy_code(&work);
    free(work.table);
    free(builder->values.items);
    free(builder->blocks.items);
    free(builder->labels.items);
}
