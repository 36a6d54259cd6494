/* context-lost: a thread is given work that reaches a context variable, and no copy of the context.
 */
#include "scan/analysis/state.h"
#include "scan/link/library.h"
#include "scan/rules/rules.h"

static bool reads_context(const gf_function *function)
{
    return function->summary.context != NULL;
}

static bool is_pool(const gf_value *receiver)
{
    if (gf_slice_op(receiver, GF_VIA_MEMORY | GF_VIA_RESULTS, GF_IR_THREAD_POOL) != NULL)
        return true;
    return (gf_value_labels(receiver) & GF_POOL) &&
           gf_slice_op(receiver, GF_VIA_MEMORY, GF_IR_FORK) == NULL &&
           gf_slice_op(receiver, GF_VIA_MEMORY, GF_IR_CALL) == NULL;
}

/* Whether the context is copied on the way, by the standard library or by a wrapper around it. */
static gf_advice copies_context(const gf_value *value, void *context)
{
    (void)context;
    const gf_function *callee =
        value->op == GF_IR_CALL || value->op == GF_IR_CLOSURE ? value->function : NULL;
    if (value->op == GF_IR_COPY_CONTEXT)
        return GF_FOUND;
    for (uint32_t i = 0; callee != NULL && i < callee->count; i++) {
        const gf_value *inner = &callee->values[i];
        bool is_used_here =
            inner->op == GF_IR_CALL && (inner->flags & GF_ON_RECEIVER) && !inner->function;
        if (value->op == GF_IR_CALL
                ? inner->op == GF_IR_COPY_CONTEXT
                : is_used_here && gf_slice_op(inner->operands[0], GF_VIA_CALLERS | GF_VIA_MEMORY,
                                              GF_IR_COPY_CONTEXT) != NULL)
            return GF_FOUND;
    }
    return GF_GO_ON;
}

/* A closure runs what it was handed by the function around it. */
static const gf_function *work_within(const gf_function *closure)
{
    GF_EACH_VALUE (call, closure) {
        /* An object of unknown class may be of any that has the method. */
        bool is_open = call->op == GF_IR_CALL && call->function == NULL &&
                       (call->flags & GF_ON_RECEIVER) && call->name != NULL &&
                       call->operands[0]->op == GF_IR_LOAD &&
                       call->operands[0]->symbol->storage == GF_CAPTURED;
        for (const gf_function *method = is_open ? call->name->methods : NULL; method != NULL;
             method = method->next_method)
            if (method->module == closure->module && reads_context(method))
                return method;
        for (uint32_t i = 0; call->op == GF_IR_CALL && call->function == NULL && i < call->count;
             i++) {
            const gf_value *operand = call->operands[i];
            bool is_captured = operand->op == GF_IR_LOAD &&
                               operand->symbol->storage == GF_CAPTURED && !operand->symbol->is_self;
            const gf_function *work =
                is_captured && (i > 0 ? call->count == 2 : !(call->flags & GF_ON_RECEIVER))
                    ? gf_slice_callee(operand, reads_context)
                    : NULL;
            if (work != NULL)
                return work;
        }
    }
    return NULL;
}

static const gf_function *work_of(const gf_value *value)
{
    value = gf_value_plain(value);
    /* `partial(f, ...)` runs `f` later, and a call of the project's own runs now. */
    if (value->op == GF_IR_CALL)
        return value->function == NULL && value->count > 1 && value->operands[1] < value
                   ? work_of(value->operands[1])
                   : NULL;
    const gf_function *work = gf_slice_callee(value, reads_context),
                      *closure = gf_value_function(value);
    return work                                                 ? work
           : closure && closure->outer == gf_function_of(value) ? work_within(closure)
                                                                : NULL;
}

/* The operand that says what to run: a pool's first, or the one that is named for it. */
static const gf_value *find_work(const gf_value *start, const gf_function **work)
{
    uint32_t first = start->op == GF_IR_SUBMIT;
    for (uint32_t i = first, tried = 0; i < start->count && tried < 2; i++) {
        const gf_value *operand = start->operands[i];
        if (operand->op == GF_IR_CONSTANT ||
            (operand->op == GF_IR_KEYWORD &&
             !gf_is_one_of(gf_name_text(operand->name), "target function func fn")))
            continue;
        if ((*work = work_of(operand)) != NULL)
            return gf_value_plain(operand);
        /* What follows a function is its data, but what follows `asyncio.run` is work. */
        const gf_value *base = gf_value_base(gf_value_plain(operand));
        tried += base->op == GF_IR_LOAD && base->symbol->path != NULL ? 1 : 2;
    }
    return NULL;
}

/* The `run` of a subclass of a thread that the call makes, if it reads a context variable. */
static const gf_function *subclass_work(const gf_value *call)
{
    const gf_symbol *class = call->op == GF_IR_CALL && !(call->flags & GF_ON_RECEIVER)
                                 ? gf_value_class(call->operands[0])
                                 : NULL;
    const gf_symbol *base = class && class->bases ? class->bases[0] : NULL;
    const gf_library_entry *entry = base ? base->name->library : NULL;
    if (entry == NULL || entry->model->op != GF_IR_THREAD)
        return NULL;
    GF_EACH_FUNCTION (method, class->module)
        if (method->class == class && (gf_name_labels(method->name) & GF_RUNS_FIRST) &&
            reads_context(method))
            return method;
    return NULL;
}

static const gf_value *setter_of(const gf_symbol *variable)
{
    GF_EACH_USE (use, variable->uses)
        if (use->value->flags & GF_IS_WRITTEN)
            return use->value;
    return NULL;
}

/* A thread that is only started, and is given no request, is housekeeping for the whole process. */
static bool serves_the_caller(const gf_value *start, const gf_function *work)
{
    const gf_function *function = gf_function_of(start);
    if (work->summary.context_depth <= 1)
        return !function->is_constructor;
    bool is_waited_for = start->op == GF_IR_SUBMIT || (start->flags & GF_IS_AWAITED);
    return is_waited_for ? function->summary.is_served || work->summary.is_served
                         : work->summary.takes_request;
}

void gf_check_context_lost(gf_candidates *out, const gf_function *function)
{
    GF_EACH_VALUE (start, function) {
        const gf_function *work = function->summary.at_startup ? NULL : subclass_work(start);
        bool hands_over =
            start->op == GF_IR_THREAD ||
            (start->op == GF_IR_SUBMIT && start->count > 1 && is_pool(start->operands[0]));
        const gf_value *given = work ? start
                                : hands_over && !function->summary.at_startup
                                    ? find_work(start, &work)
                                    : NULL;
        if (given == NULL || gf_slice(start, GF_VIA_OPERANDS, copies_context, NULL) != NULL)
            continue;
        const gf_symbol *variable = gf_access_context(work->summary.context);
        bool is_likely = serves_the_caller(start, work);
        const char *name = gf_candidates_spell(out, given);
        gf_candidates_add(
            out,
            (gf_spot){is_likely && !gf_function_is_aside(function) ? GF_LEVEL_WARNING
                                                                   : GF_LEVEL_NOTE,
                      start, name, function->module},
            "`%s` runs on another thread, where the %s `%s` that it reads is unset", name,
            variable->per_thread == GF_IR_THREAD_LOCAL ? "thread-local" : "context variable",
            variable->name->text);
        gf_candidates_relate(out, work->summary.context, "read here");
        gf_candidates_relate(out, setter_of(variable), "set here");
    }
}
