#include "scan/ir/builder.h"

#include <string.h>

gf_block *gf_builder_block(gf_builder *builder)
{
    gf_draft_block *draft = gf_arena_alloc(&builder->file->scratch, 1, sizeof *draft);
    return &draft->block;
}

void gf_builder_jump(gf_builder *builder, gf_block *target)
{
    if (builder->block != NULL)
        builder->block->next[0] = target;
    builder->block = NULL;
}

void gf_builder_enter(gf_builder *builder, gf_block *block)
{
    gf_builder_jump(builder, block);
    gf_draft_block *draft = (gf_draft_block *)block;
    draft->index = builder->blocks.count;
    GF_PUSH(&builder->blocks, draft);
    builder->block = block;
}

gf_value *gf_emit(gf_builder *builder, gf_opcode op, size_t count, gf_value *const *operands)
{
    if (builder->block == NULL)
        gf_builder_enter(builder, gf_builder_block(builder));
    size_t size = count * sizeof *operands;
    gf_draft *draft = gf_arena_alloc(&builder->file->scratch, 1, sizeof *draft + size);
    uint32_t down = builder->line - builder->statement_line;
    draft->value = (gf_value){.op = op,
                              .count = count,
                              .line = builder->line,
                              .lines_down = down <= UINT8_MAX ? down : 0,
                              .block = builder->block,
                              .operands = (gf_value **)(draft + 1)};
    if (count > 0)
        memcpy(draft + 1, operands, size);
    GF_PUSH(&builder->values, draft);
    builder->file->budget--;
    return &draft->value;
}

gf_value *gf_emit_constant(gf_builder *builder, unsigned kinds)
{
    gf_value *value = gf_emit(builder, GF_IR_CONSTANT, 0, NULL);
    value->kinds = kinds;
    return value;
}

void gf_builder_may_raise(gf_builder *builder)
{
    builder->block->on_error = builder->handler;
}

void gf_builder_branch(gf_builder *builder, gf_value *condition, gf_block *yes, gf_block *no)
{
    GF_EMIT(builder, GF_IR_BRANCH, condition);
    builder->block->next[1] = no;
    gf_builder_jump(builder, yes);
}

void gf_builder_leave(gf_builder *builder, gf_opcode op, gf_value *value)
{
    GF_EMIT(builder, op, value);
    if (op == GF_IR_RAISE)
        gf_builder_may_raise(builder);
    builder->block = NULL;
}
