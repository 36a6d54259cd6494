/* unscoped-cache: what is kept for later callers was made from one caller's value, which the key
 * leaves out. */
#include "scan/analysis/memo.h"
#include "scan/analysis/summary.h"
#include "scan/rules/rules.h"

static void check_memoizer(gf_candidates *out, const gf_function *function)
{
    const gf_function_summary *summary = &function->summary;
    if (summary->scope == NULL || gf_function_parameter(function, GF_CALLER | GF_LOCATION) != NULL)
        return;
    const char *name = gf_name_text(function->name);
    gf_candidates_add(out,
                      (gf_spot){function->has_self ? GF_LEVEL_NOTE : GF_LEVEL_WARNING,
                                summary->memoizer->operands[0], name, NULL},
                      "`%s` is cached by its arguments alone, but its result depends on `%s`", name,
                      gf_candidates_spell(out, summary->scope));
    gf_candidates_relate(out, summary->scope, "the scope is read here");
}

/* A test of whether a whole table is there skips no lookup. */
static bool looks_up_its_key(const gf_memo *memo)
{
    return memo->read->op != GF_IR_CONTAINS || !gf_value_is_fixed(memo->read->operands[1]) ||
           !gf_variable_is_keyed(memo->write);
}

/* `table[key] = {...table[key], ...changes}` */
static bool is_update(const gf_value *write)
{
    const gf_value *value = gf_write_value(write);
    const gf_value *first =
        value->op == GF_IR_COLLECTION && value->count > 0 ? value->operands[0] : NULL;
    return gf_value_is(first, GF_IR_COPY) &&
           gf_variable_of(gf_value_plain(first)).symbol == gf_variable_of(write).symbol;
}

static gf_level level_of(const gf_memo *memo, const gf_value *omitted)
{
    const gf_function *function = gf_function_of(memo->write);
    const gf_symbol *class = gf_function_class(function);
    bool is_scope = gf_value_scope_read(omitted) != NULL;
    bool is_person = !is_scope && gf_value_stands_for(omitted, GF_SESSION | GF_SECRET | GF_SCOPE);

    /* A record that names its owner lets each hit be checked. */
    const gf_value *kept = gf_write_value(memo->write);
    bool names_owner = kept->op == GF_IR_COLLECTION && gf_value_stands_for(omitted, GF_SESSION) &&
                       gf_variable_is_keyed(memo->write) &&
                       gf_slice_reaches(kept, GF_VIA_PARTS, omitted);
    if (names_owner || gf_function_is_aside(function) || !gf_value_reads_scope_nearby(omitted) ||
        (!is_scope && !is_person && !gf_value_stands_for(omitted, GF_GRANT)))
        return GF_LEVEL_NOTE;
    if (memo->state.lifetime == GF_FOR_EVERYONE &&
        !(memo->state.symbol && memo->state.symbol->per_instance && is_scope))
        return gf_value_stands_for(omitted, GF_SESSION | GF_SCOPE) &&
                       omitted->op == GF_IR_PARAMETER && gf_variable_is_keyed(memo->write)
                   ? GF_LEVEL_ERROR
                   : GF_LEVEL_WARNING;
    /* One object is asked on behalf of different callers, and keeps the answer for them all. */
    const gf_value *base = gf_value_base(omitted);
    bool is_callers = (gf_name_labels(base->name) & GF_ONE_WORD) &&
                      gf_value_stands_for(base, GF_SESSION | GF_REQUEST);
    return is_person && (gf_variable_is_keyed(memo->write) || is_callers) && class != NULL &&
                   !gf_class_is_per_caller(class)
               ? GF_LEVEL_WARNING
               : GF_LEVEL_NOTE;
}

void gf_check_cache(gf_candidates *out, const gf_function *function)
{
    if (function->summary.memoizer != NULL)
        check_memoizer(out, function);
    GF_EACH_VALUE (write, function) {
        if ((write->op != GF_IR_STORE && write->op != GF_IR_SET) || function->summary.at_startup ||
            function->is_constructor)
            continue;
        const gf_value *value = gf_write_value(write);
        if (value == NULL || gf_value_is_fixed(value) ||
            gf_value_plain(value)->op == GF_IR_PARAMETER || is_update(write) ||
            gf_candidates_are_late(out))
            continue;
        gf_memo memo = gf_memo_of(write);
        const gf_value *omitted =
            memo.guard && gf_memo_serves_hits(&memo) && looks_up_its_key(&memo)
                ? gf_memo_omission(&memo, value, GF_CALLER | GF_GRANT)
                : NULL;
        if (omitted == NULL)
            continue;
        const gf_value *scope = gf_value_scope_read(omitted);
        const char *name = gf_candidates_spell(out, memo.state.root);
        gf_candidates_add(out,
                          (gf_spot){level_of(&memo, omitted), memo.guard, name,
                                    scope ? (const void *)function->module : memo.state.symbol},
                          "the value cached in `%s` depends on `%s`, which is not part of its key",
                          name, gf_candidates_spell(out, omitted));
        gf_candidates_relate(out, write, "stored here");
        gf_candidates_relate(out, scope ? scope : omitted,
                             "this differs from one caller to the next");
    }
}
