/* scope-frozen-at-import: code at a module's top level keeps what the current scope gave it. */
#include "scan/analysis/state.h"
#include "scan/analysis/summary.h"
#include "scan/rules/rules.h"

/* A function that only keeps the old value to put it back does not depend on it. */
static const gf_value *later_read(const gf_symbol *symbol)
{
    GF_EACH_USE (use, symbol->uses)
        if (gf_function_of(use->value)->outer != NULL && use->value->op == GF_IR_STORE)
            return NULL;
    GF_EACH_USE (use, symbol->uses)
        if (gf_function_of(use->value)->outer != NULL && !gf_value_is_write(use->value) &&
            !gf_function_of(use->value)->summary.at_startup)
            return use->value;
    return NULL;
}

void gf_check_frozen_scope(gf_candidates *out, const gf_function *function)
{
    if (function->outer != NULL)
        return;
    GF_EACH_VALUE (value, function) {
        bool is_default = value->op == GF_IR_CLOSURE && value->count > 0;
        const gf_symbol *symbol = gf_value_is_write(value) ? gf_variable_of(value).symbol : NULL;
        const gf_value *read = symbol ? later_read(symbol) : NULL,
                       *source = read ? gf_value_scope(gf_write_value(value)) : NULL;
        for (uint32_t i = 0; is_default && source == NULL && i < value->count; i++)
            source = gf_value_scope(value->operands[i]);
        if (value->op == GF_IR_DECORATE)
            source = gf_value_scope(value->operands[0]);
        if (source == NULL || source->op == GF_IR_REQUEST || source->op == GF_IR_LOAD ||
            (gf_name_labels(source->name) & GF_NOISE))
            continue;
        const char *name =
            gf_candidates_spell(out, value->op == GF_IR_DECORATE ? value->operands[1] : value);
        gf_candidates_add(
            out, (gf_spot){GF_LEVEL_WARNING, value, name, function->module},
            "%s`%s` is computed once, on import, from `%s`, which depends on the current scope",
            symbol       ? ""
            : is_default ? "a default of "
                         : "a decorator of ",
            name, gf_candidates_spell(out, source));
        gf_candidates_relate(out, gf_value_scope_read(source), "the scope is read here");
        gf_candidates_relate(out, read, "used here");
    }
}
