/* missing-restore: state is changed, and put back on some ways out of the function but not on all.
 */
#include <stdlib.h>

#include "scan/analysis/flow.h"
#include "scan/analysis/state.h"
#include "scan/rules/rules.h"

enum { MAX_TIDYING = 2 }; /* calls on the way out */

#define SENSITIVE                                                                                  \
    (GF_CALLER | GF_OF_CALLER | GF_GRANT | GF_AUTH | GF_OVERRIDE | GF_RIGHTS | GF_STANDING)

static bool same_state(const gf_value *left, const gf_value *right)
{
    if (left->op == GF_IR_STORE || left->op == GF_IR_LOAD || right->op == GF_IR_STORE ||
        right->op == GF_IR_LOAD)
        return left->symbol == right->symbol;
    const gf_value *one = left->operands[0], *other = right->operands[0];
    bool same_object = one->key == other->key ||
                       (one->op == GF_IR_CHANGED && gf_value_base(one) == gf_value_base(other)) ||
                       (other->op == GF_IR_CHANGED && gf_value_base(one) == gf_value_base(other));
    return same_object && (left->op == GF_IR_ADD || left->name == right->name);
}

/* What a call such as `set_tenant()` or `policy.disable()` enters or leaves. */
static gf_labels call_subject(const gf_value *call)
{
    gf_labels labels = gf_name_labels(call->name);
    if ((labels & GF_ONE_WORD) && (call->flags & GF_ON_RECEIVER))
        labels = gf_value_labels(call->operands[0]) & (GF_AUTH | GF_RIGHTS);
    return labels & SENSITIVE;
}

/* What the function has made itself goes when it fails. */
static bool is_local(const gf_value *object)
{
    gf_opcode op = gf_value_base(object)->op;
    return op == GF_IR_COLLECTION || op == GF_IR_COPY || op == GF_IR_PHI || op == GF_IR_ITEM;
}

static bool is_change(const gf_value *value)
{
    if (value->op == GF_IR_CALL) {
        gf_labels labels = gf_name_labels(value->name);
        /* Where errors are raised, a call whose result is tested is a question. */
        const gf_value *last = gf_block_last(value->block);
        bool asks = last->op == GF_IR_BRANCH && last->operands[0] == value &&
                    !gf_function_of(value)->module->semantics->errors_are_values;
        return (labels & GF_ENTER) && !(labels & GF_LEAVE) && call_subject(value) && !asks;
    }
    if (!gf_value_is_write(value) || value->op == GF_IR_MERGE || gf_write_value(value) == NULL ||
        (value->op == GF_IR_STORE ? value->symbol->storage == GF_CAPTURED
                                  : is_local(value->operands[0])))
        return false;
    const gf_symbol *context = gf_access_context(value);
    if (context != NULL)
        return !(context->name->labels & (GF_NOISE | GF_PLUMBING));
    gf_labels labels =
        value->op == GF_IR_ADD ? gf_value_labels(value->operands[0]) : gf_name_labels(value->name);
    /* `flags |= SKIP_ACL` and `current = tenant` say it in what is put there. */
    const gf_value *put = gf_write_value(value);
    if (value->op != GF_IR_ADD && (put->op == GF_IR_COMPUTE || (labels & GF_CURRENT)))
        labels |= gf_value_labels(put->count == 2 ? put->operands[1] : put) & SENSITIVE;
    if (value->op == GF_IR_SET && value->operands[0]->op == GF_IR_PROCESS)
        return true;
    /* What is made from nothing is meant to replace the old, unless something goes wrong. */
    if (put->op == GF_IR_CALL && put->count == 1 && !(put->flags & GF_ON_RECEIVER))
        return false;
    return ((labels & SENSITIVE) || gf_labels_have(labels, GF_TOOL, GF_PLURAL)) &&
           !(labels & (GF_NOISE | GF_COUNTED | GF_PLUMBING));
}

/* A flag that turns a check off, or on. */
static bool is_switch(const gf_value *change)
{
    gf_labels labels = gf_name_labels(change->name);
    return (labels & GF_ALLOW) ||
           gf_labels_have(labels, GF_OVERRIDE, GF_AUTH | GF_RIGHTS | GF_VERIFY | GF_ONE_WORD);
}

static bool undoes(const gf_value *change, const gf_value *value)
{
    if (change->op == GF_IR_CALL)
        return value->op == GF_IR_CALL && (gf_name_labels(value->name) & GF_LEAVE) &&
               (call_subject(value) & call_subject(change) & ~GF_OF_CALLER) &&
               !(gf_name_labels(value->name) & GF_CACHE) &&
               (value->flags & GF_ON_RECEIVER) == (change->flags & GF_ON_RECEIVER);
    if (value->op == GF_IR_REMOVE)
        return change->op != GF_IR_STORE && same_state(change, value);
    if (value->op != change->op || value->op == GF_IR_ADD || gf_write_value(value) == NULL ||
        !same_state(change, value))
        return false;
    const gf_value *back = gf_value_plain(gf_write_value(value)), *put = gf_write_value(change);
    if (back->op == GF_IR_CONSTANT)
        return (put->op == GF_IR_CONSTANT && (put->kinds | back->kinds) == GF_IS_BOOLEAN &&
                is_switch(change)) ||
               gf_access_context(change) != NULL || change->operands[0]->op == GF_IR_PROCESS;
    /* `flags &= ~BIT` after `flags |= BIT` */
    if (back->op == GF_IR_INTERSECT && put->op == GF_IR_COMPUTE && put->count == 2)
        return gf_slice_reaches(back->operands[1], GF_VIA_OPERANDS, put->operands[1]);
    return back == change || (back < change && (back->op == GF_IR_LOAD || back->op == GF_IR_GET) &&
                              same_state(change, back));
}

/* Work that runs the project's code or someone else's, and so may fail. A library's own call that
 * is given nothing to wait for, such as starting a task, hardly can. */
static bool may_raise(const gf_value *value)
{
    if (value->op == GF_IR_YIELD || value->op == GF_IR_SPAWN)
        return true;
    if (value->op != GF_IR_CALL || (gf_name_labels(value->name) & (GF_NOISE | GF_ENTER | GF_LEAVE)))
        return false;
    const gf_value *callee = value->operands[0];
    return value->function != NULL || callee->op != GF_IR_LOAD || callee->symbol->path == NULL ||
           !(value->flags & GF_ON_RECEIVER);
}

typedef struct escape {
    const gf_value *change, *cause;
    uint8_t *seen;
    GF_ARRAY(const gf_value *)
    queue; /* where to go on, each followed by the error that led there */
} escape;

static void go_to(escape *search, const gf_block *block, const gf_value *error)
{
    for (int jumps = 0; block != NULL && block->count == 0 && jumps < 64; jumps++)
        block = block->next[0];
    if (block == NULL || block->count == 0 || search->seen[block - block->function->blocks]++)
        return;
    search->seen[block - block->function->blocks] = 1;
    GF_PUSH(&search->queue, block->values);
    GF_PUSH(&search->queue, error);
}

/* Where failures are values, a failed change has nothing to undo. */
static const gf_block *failed_way(const gf_value *change, const gf_block *block)
{
    const gf_value *last = gf_block_last(block);
    if (!gf_value_is(last, GF_IR_BRANCH) || block != change->block ||
        !gf_slice_reaches(last, GF_VIA_OPERANDS, change))
        return NULL;
    return block->next[0];
}

/* The value at which the function can be left with the change in place, or NULL. */
static const gf_value *leave_from(escape *search, const gf_value *value, const gf_value *error)
{
    const gf_block *block = value->block;
    bool raises = !block->function->module->semantics->errors_are_values;
    for (; value < block->values + block->count; value++) {
        if (value != search->change && undoes(search->change, value))
            return NULL;
        if (value->op == GF_IR_RETURN ||
            (value->op == GF_IR_RAISE && raises && block->on_error == NULL))
            return error ? error : value;
        if (value->op == GF_IR_RAISE ||
            (raises && error == NULL && value != search->change && may_raise(value))) {
            if (block->on_error == NULL && raises)
                return value;
            go_to(search, block->on_error, error ? error : value);
        }
    }
    for (int edge = 0; edge < 2; edge++)
        if (block->next[edge] != failed_way(search->change, block))
            go_to(search, block->next[edge], error);
    return NULL;
}

static const gf_value *find_escape(const gf_value *change)
{
    escape search = {change, .seen = gf_alloc(gf_function_of(change)->block_count, 1)};
    const gf_value *found = leave_from(&search, change, NULL);
    for (size_t i = 0; found == NULL && i < search.queue.count; i += 2)
        found = leave_from(&search, search.queue.items[i], search.queue.items[i + 1]);
    free(search.seen);
    free(search.queue.items);
    return found;
}

static bool can_return(const gf_block *from)
{
    gf_flow paths = gf_flow_solve((gf_premise){.start = from});
    bool returns = false;
    GF_EACH_BLOCK (block, from->function)
        returns |= gf_flow_reach(&paths, block) && gf_value_is(gf_block_last(block), GF_IR_RETURN);
    gf_flow_clear(&paths);
    return returns;
}

/* Whether the function is meant to go on without that restore, which is then a rollback, or knows
 * what we do not. To return at once is the fault itself. */
static bool is_optional(const gf_value *change, const gf_value *undo)
{
    const gf_block *way = undo->block;
    while (way > change->block && way->predecessor_count == 1 && way->predecessors[0] < way &&
           way->predecessors[0]->next[1] == NULL)
        way = way->predecessors[0];
    const gf_block *branch =
        way > change->block && way->predecessor_count == 1 ? way->predecessors[0] : NULL;
    const gf_value *test = branch && branch->next[1] ? gf_block_last(branch)->operands[0] : NULL;
    if (test == NULL || test->op == GF_IR_MORE || test->op == GF_IR_UNKNOWN)
        return false;
    const gf_block *other = branch->next[branch->next[0] == way];
    size_t calls = 0;
    GF_EACH_VALUE (value, other) {
        if (value->op == change->op && value->name == change->name)
            return true;
        calls += value->op == GF_IR_CALL;
    }
    if (branch->function->module->semantics->errors_are_values)
        return calls > MAX_TIDYING;
    return calls > MAX_TIDYING || gf_block_leads_to(way, other) ||
           gf_slice_op(test, GF_VIA_OPERANDS, GF_IR_CALL) > change;
}

static const gf_value *find_undo(const gf_value *change)
{
    GF_EACH_VALUE (value, gf_function_of(change)) {
        if (value < change && is_change(value) && undoes(value, change))
            return NULL;
        if (value <= change || !undoes(change, value) ||
            !gf_block_leads_to(change->block, value->block))
            continue;
        if (is_optional(change, value))
            return NULL;
        if (can_return(value->block))
            return value;
    }
    return NULL;
}

/* With a `finally`, the work is covered, and what can still raise is a line of set-up. */
static bool is_undone_on_errors(const gf_value *change, const gf_value *undo)
{
    GF_EACH_VALUE (value, gf_function_of(change))
        if (value > change && value != undo && value->line == undo->line && undoes(change, value))
            return true;
    return false;
}

static gf_level level_of(const gf_value *change, const gf_value *undo, const gf_value *exit)
{
    const gf_function *function = gf_function_of(change);
    const gf_symbol *context = gf_access_context(change);
    gf_labels labels = gf_name_labels(change->name);
    bool is_likely = true;
    if (context != NULL)
        is_likely = (context->name->labels | labels | gf_value_labels(gf_write_value(change))) &
                    (SENSITIVE | GF_LOCATION);
    else if (change->op == GF_IR_CALL)
        is_likely = (labels & (GF_CURRENT | GF_ONE_WORD | GF_SCOPE | GF_OVERRIDE | GF_STANDING)) ||
                    function->module->semantics->errors_are_values;
    else if (change->op == GF_IR_ADD)
        is_likely = (gf_value_labels(change->operands[0]) & GF_GRANT) ||
                    (undo->count == 1 && (gf_value_labels(change->operands[0]) & GF_SESSION));
    if (!is_likely || gf_function_is_aside(function) ||
        (undo != NULL && exit->op != GF_IR_RETURN && is_undone_on_errors(change, undo)))
        return GF_LEVEL_NOTE;
    bool is_exact =
        undo != NULL && gf_value_is_write(undo) && gf_write_value(undo)->op != GF_IR_CONSTANT;
    return is_exact && (labels & (GF_SESSION | GF_GRANT)) ? GF_LEVEL_ERROR : GF_LEVEL_WARNING;
}

/* A context manager that sets a context variable has to put it back, whether or not it tries. */
static bool never_undoes(const gf_value *change)
{
    const gf_symbol *context = gf_access_context(change);
    /* A token that is handed on may be used where we do not see. */
    if (context == NULL || (change->flags & GF_IS_USED) ||
        gf_function_of(change)->summary.role != GF_IR_AS_CONTEXT_MANAGER)
        return false;
    GF_EACH_VALUE (value, gf_function_of(change))
        if (value != change && value->op != GF_IR_GET && gf_access_context(value) == context)
            return false;
    return true;
}

void gf_check_restore(gf_candidates *out, const gf_function *function)
{
    GF_EACH_VALUE (change, function) {
        if (function->summary.at_startup || function->is_constructor || !is_change(change) ||
            gf_candidates_are_late(out))
            continue;
        const gf_value *undo = find_undo(change);
        const gf_value *exit = undo || never_undoes(change) ? find_escape(change) : NULL;
        if (exit == NULL)
            continue;
        const char *name = gf_candidates_spell(out, change);
        gf_candidates_add(out, (gf_spot){level_of(change, undo, exit), change, name, function},
                          "the change %s `%s` is not undone when %s",
                          change->op == GF_IR_CALL ? "by" : "to", name,
                          undo == NULL               ? "the block ends"
                          : exit->op == GF_IR_RETURN ? "the function returns early"
                                                     : "the work after it raises");
        gf_candidates_relate(out, exit,
                             exit->op == GF_IR_RETURN ? "it returns here" : "this can raise");
        gf_candidates_relate(out, undo, "undone only here");
    }
}
