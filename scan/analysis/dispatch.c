#include "scan/analysis/dispatch.h"

static gf_advice is_lookup(const gf_value *value, void *context)
{
    (void)context;
    const gf_value *key = gf_access_key(value);
    return value->op == GF_IR_GET && key != NULL && !gf_value_is_fixed(key) ? GF_FOUND : GF_GO_ON;
}

const gf_value *gf_call_lookup(const gf_value *call)
{
    if (call->op != GF_IR_CALL ||
        ((call->flags & GF_ON_RECEIVER) && !(gf_name_labels(call->name) & GF_DISPATCH)))
        return NULL;
    const gf_value *callee = call->operands[0];
    return callee->op == GF_IR_GET || callee->op == GF_IR_PHI ? gf_slice(callee, 0, is_lookup, NULL)
                                                              : NULL;
}

bool gf_call_runs_tool(const gf_value *call)
{
    gf_labels labels = call->op == GF_IR_CALL ? gf_name_labels(call->name) : 0;
    if (gf_call_lookup(call) != NULL)
        return true;
    if (!(labels & GF_DISPATCH) || (labels & (GF_ASK | GF_VERIFY | GF_NOISE)))
        return false;
    if (call->flags & GF_ON_RECEIVER && (labels & GF_ONE_WORD))
        return gf_value_labels(call->operands[0]) & GF_TOOL;
    return (labels & GF_TOOL) && (labels & GF_RUNS_FIRST);
}
