/* unscoped-latch: a flag for the whole process guards work that depends on the profile. */
#include "scan/analysis/memo.h"
#include "scan/analysis/summary.h"
#include "scan/rules/rules.h"

static bool is_work(const gf_value *value)
{
    return (value->op == GF_IR_CALL && !(gf_name_labels(value->name) & GF_NOISE)) ||
           gf_value_is_write(value);
}

/* What the guarded work depends on, and in `origin` where a caller's value enters. */
static const gf_value *find_dependence(const gf_memo *memo, const gf_value **origin)
{
    gf_flow hit = gf_flow_solve((gf_premise){.start = memo->hit}),
            miss = gf_flow_solve((gf_premise){.start = memo->miss});
    const gf_value *found = NULL;
    GF_EACH_VALUE (work, gf_function_of(memo->write)) {
        if (found != NULL || !is_work(work) || !gf_flow_reach(&miss, work->block) ||
            gf_flow_reach(&hit, work->block))
            continue;
        *origin = found = gf_memo_omission(memo, work, GF_SCOPE | GF_SESSION);
        bool is_keyless = memo->read->op != GF_IR_CONTAINS && gf_access_key(memo->read) == NULL;
        for (uint32_t i = 0;
             found == NULL && is_keyless && work->op == GF_IR_CALL && i < work->count; i++) {
            const gf_value *place =
                gf_slice_labels(work->operands[i], GF_VIA_OPERANDS, GF_LOCATION | GF_CONFIG);
            if (place != NULL &&
                (*origin = gf_value_origin(gf_value_base(place), GF_VIA_PARTS | GF_VIA_CALLERS,
                                           GF_SCOPE | GF_SESSION | GF_REQUEST)) != NULL)
                found = place;
        }
    }
    gf_flow_clear(&hit);
    gf_flow_clear(&miss);
    return found;
}

/* State that is filled once and handed to nobody is as good as a flag. */
static bool is_one_shot(const gf_memo *memo)
{
    return gf_memo_is_flag(memo) ||
           (!gf_memo_serves_hits(memo) && !gf_variable_is_keyed(memo->write) &&
            (gf_write_value(memo->write)->op == GF_IR_CALL) &&
            memo->state.symbol->storage == GF_GLOBAL);
}

static bool is_noise(gf_variable state)
{
    const gf_symbol *holder = state.symbol->holder;
    gf_labels own = state.symbol->function ? 0 : state.symbol->name->labels;
    return (own | gf_name_labels(state.field) | (holder ? holder->name->labels : 0)) & GF_NOISE;
}

/* A flag in an object that is replaced now and then is that object's, and not the process's. */
static bool is_replaced(gf_variable state)
{
    GF_EACH_USE (use, state.field && state.symbol->storage == GF_GLOBAL ? state.symbol->uses : NULL)
        if (use->value->op == GF_IR_STORE && gf_function_of(use->value)->outer != NULL)
            return true;
    return false;
}

static void check_once(gf_candidates *out, const gf_value *once)
{
    const gf_function *work = gf_value_function(once->operands[1]);
    for (uint32_t i = 0; work != NULL && i < work->count; i++) {
        const gf_value *scope = gf_value_scope_read(&work->values[i]);
        if (scope == NULL)
            continue;
        gf_candidates_add(out, (gf_spot){GF_LEVEL_WARNING, once, gf_name_text(work->name), work},
                          "`%s` runs once for the whole process, but depends on `%s`",
                          gf_name_text(work->name), gf_candidates_spell(out, &work->values[i]));
        gf_candidates_relate(out, scope, "the scope is read here");
    }
}

void gf_check_latch(gf_candidates *out, const gf_function *function)
{
    bool has_scope = gf_function_parameter(function, GF_SCOPE) != NULL;
    GF_EACH_VALUE (write, function) {
        if (write->op == GF_IR_ONCE)
            check_once(out, write);
        if (!gf_value_is_write(write) || function->summary.at_startup ||
            (write->op != GF_IR_ADD && gf_write_value(write) &&
             !gf_value_is_fixed(gf_write_value(write)) && !has_scope) ||
            gf_candidates_are_late(out))
            continue;
        gf_memo memo = gf_memo_of(write);
        if (memo.guard == NULL || memo.state.symbol == NULL ||
            memo.state.lifetime != GF_FOR_EVERYONE || !is_one_shot(&memo) || is_noise(memo.state) ||
            is_replaced(memo.state))
            continue;
        const gf_value *origin = NULL, *source = find_dependence(&memo, &origin);
        if (source == NULL)
            continue;
        const char *name = gf_candidates_spell(out, memo.state.root);
        bool is_doubtful = gf_function_is_aside(function) || !gf_value_reads_scope_nearby(source) ||
                           write->op == GF_IR_ADD ||
                           (memo.state.symbol->per_instance && gf_value_scope_read(source) != NULL);
        gf_level level = is_doubtful ? GF_LEVEL_NOTE
                         : gf_value_stands_for(source, GF_SCOPE) && source->op == GF_IR_PARAMETER
                             ? GF_LEVEL_ERROR
                             : GF_LEVEL_WARNING;
        gf_candidates_add(out, (gf_spot){level, memo.guard, name, memo.state.symbol},
                          "`%s` lets this run once for the whole process, but it depends on `%s`",
                          name, gf_candidates_spell(out, source));
        gf_candidates_relate(out, write, "set here");
        gf_candidates_relate(out, source, "the work depends on this");
        gf_candidates_relate(out,
                             gf_value_scope_read(source) ? gf_value_scope_read(source) : origin,
                             "which differs from one profile to the next");
    }
}
