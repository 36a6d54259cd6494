#include "scan/analysis/fallible.h"

#include "scan/analysis/flow.h"
#include "scan/analysis/slice.h"

/* Whether it answers with 0 or 1, and with a negative number if it cannot. */
static bool has_three_answers(const gf_function *function)
{
    gf_flow paths = gf_flow_solve((gf_premise){.start = function->blocks});
    bool fails = false, answers = false;
    GF_EACH_BLOCK (block, function) {
        const gf_value *last = gf_block_last(block);
        unsigned kinds = gf_value_is(last, GF_IR_RETURN) && block->refusal == NULL
                             ? gf_flow_kinds(&paths, last->operands[0])
                             : 0;
        fails |= kinds == GF_IS_NEGATIVE;
        answers |= kinds == GF_IS_BOOLEAN || kinds == GF_IS_TRUE;
    }
    gf_flow_clear(&paths);
    return fails && answers;
}

unsigned gf_call_failing_kinds(const gf_value *call)
{
    bool loads = call->op == GF_IR_CALL && (gf_name_labels(call->name) & GF_LOAD) &&
                 !(gf_name_labels(call->name) & GF_GETS);
    if (call->op == GF_IR_CALL && call->function != NULL && (call->flags & GF_IS_USED) &&
        has_three_answers(call->function))
        return GF_IS_NEGATIVE;
    if (call->op != GF_IR_FALLIBLE && !loads)
        return 0;
    /* Its failure is the function's own, for the caller to read. */
    GF_EACH_VALUE (value, gf_function_of(call))
        if (value->op == GF_IR_RETURN && gf_slice_reaches(value->operands[0], 0, call))
            return 0;
    GF_EACH_VALUE (value, gf_function_of(call))
        if ((value->op == GF_IR_LESS || value->op == GF_IR_EQUAL) && value->operands[0] == call &&
            value->operands[1]->kinds != GF_IS_NONE)
            return GF_IS_NEGATIVE;
    return GF_IS_NONE;
}
