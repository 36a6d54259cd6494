#include "scan/analysis/memo.h"

#include "scan/analysis/summary.h"

/* A cache that is handed in, such as a client of Redis, is everyone's. */
static gf_variable state_of(const gf_value *access)
{
    gf_variable state = gf_variable_of(access);
    if (access->op != GF_IR_STORE && access->count > 0 &&
        access->operands[0]->op == GF_IR_STORE_OUTSIDE)
        return (gf_variable){NULL, access->operands[0], NULL, GF_FOR_EVERYONE};
    if (state.symbol == NULL && access->op != GF_IR_STORE && access->count > 0 &&
        access->operands[0]->op == GF_IR_PARAMETER &&
        (gf_value_labels(access->operands[0]) & GF_SHARED_STORE))
        return (gf_variable){NULL, access->operands[0], NULL, GF_FOR_EVERYONE};
    return state;
}

static gf_advice reads_same(const gf_value *value, void *context)
{
    const gf_memo *memo = context;
    if (value->op != GF_IR_LOAD && value->op != GF_IR_GET && value->op != GF_IR_CONTAINS)
        return value->op == GF_IR_CALL && value->function != NULL ? GF_GO_NO_FURTHER : GF_GO_ON;
    const gf_value *object = value->op == GF_IR_CONTAINS ? value->operands[0] : value;
    gf_variable state = state_of(object);
    bool is_same = memo->state.symbol
                       ? state.symbol == memo->state.symbol
                       : state.root != NULL && (state.root->key == memo->state.root->key ||
                                                object == memo->state.root);
    if (!is_same)
        return GF_GO_ON;
    return value->op == GF_IR_CONTAINS || state.field == memo->state.field ||
                   memo->write->op == GF_IR_STORE
               ? GF_FOUND
               : GF_GO_NO_FURTHER;
}

static bool leads_to(const gf_block *from, const gf_block *guard, const gf_block *to)
{
    uint32_t index = (uint32_t)(guard - guard->function->blocks);
    gf_flow paths = gf_flow_solve((gf_premise){from, .avoid_first = index, .avoid_end = index + 1});
    bool leads = gf_flow_reach(&paths, to);
    gf_flow_clear(&paths);
    return leads;
}

/* Where the value is made. In `kept = kept or make()` that is one arm before the write. */
static const gf_block *work_block(gf_memo *memo)
{
    const gf_value *value = gf_write_value(memo->write);
    for (uint32_t i = 0; gf_value_is(value, GF_IR_PHI) && value->count == 2 && i < 2; i++)
        if (value->operands[i]->op != GF_IR_CALL &&
            reads_same(value->operands[i], memo) == GF_FOUND)
            return value->block->predecessors[!i];
    return memo->write->block;
}

/* `if cached and fresh: return cached` reads the state in one branch and leaves in another. */
static void find_guard(gf_memo *memo, const gf_block *reader)
{
    const gf_block *end = work_block(memo);
    size_t count = 0;
    for (const gf_block *block = reader; block < end && count < 4; block++) {
        if (block->next[1] == NULL || gf_block_last(block)->operands[0]->op == GF_IR_MORE)
            continue;
        count++;
        bool by_yes = leads_to(block->next[0], block, end),
             by_no = leads_to(block->next[1], block, end);
        if (by_yes == by_no)
            continue;
        const gf_block *hit = block->next[by_yes];
        const gf_value *last = gf_block_last(hit);
        if (block != reader &&
            !(gf_value_is(last, GF_IR_RETURN) && gf_slice(last, GF_VIA_OPERANDS, reads_same, memo)))
            continue;
        if (gf_value_is(last, GF_IR_RAISE) || hit->refusal != NULL)
            return;
        *memo = (gf_memo){memo->write, memo->read,         gf_block_last(reader),
                          hit,         block->next[by_no], memo->state};
        return;
    }
}

/* `if fresh: return kept`, where the test reads a clock or a key that is kept apart. */
static void find_return(gf_memo *memo, const gf_block *block)
{
    if (gf_block_last(block)->operands[0]->op == GF_IR_LOAD)
        return; /* a flag of its own, and so a one-shot */
    for (int edge = 0; edge < 2; edge++) {
        const gf_value *last = gf_block_last(block->next[edge]);
        const gf_value *result = gf_value_is(last, GF_IR_RETURN) ? last->operands[0] : NULL;
        if (result != NULL && block->next[edge] != memo->write->block &&
            !gf_block_leads_to(memo->write->block, block->next[edge]) &&
            (result->op == GF_IR_LOAD || result->op == GF_IR_GET) &&
            reads_same(result, memo) == GF_FOUND &&
            leads_to(block->next[!edge], block, memo->write->block))
            *memo =
                (gf_memo){memo->write,        result,     gf_block_last(block), block->next[edge],
                          block->next[!edge], memo->state};
    }
}

/* `try: return table[key]`, with the write in the handler or after it. */
static void find_attempt(gf_memo *memo, const gf_block *block)
{
    const gf_value *last = gf_block_last(block);
    if (block->on_error == NULL || !gf_value_is(last, GF_IR_RETURN) ||
        last->operands[0]->op != GF_IR_GET || reads_same(last->operands[0], memo) != GF_FOUND)
        return;
    *memo = (gf_memo){memo->write, last->operands[0], last, block, block->on_error, memo->state};
}

gf_memo gf_memo_of(const gf_value *write)
{
    gf_memo memo = {.write = write, .state = state_of(write)};
    if (memo.state.lifetime == GF_FOR_A_CALL)
        return memo;
    for (const gf_block *block = gf_function_of(write)->blocks;
         block < write->block && memo.guard == NULL; block++) {
        if (block->next[1] == NULL)
            find_attempt(&memo, block);
        else if ((memo.read = gf_slice(gf_block_last(block), GF_VIA_OPERANDS, reads_same, &memo)) !=
                 NULL)
            find_guard(&memo, block);
        else
            find_return(&memo, block);
    }
    return memo;
}

bool gf_memo_serves_hits(const gf_memo *memo)
{
    GF_EACH_VALUE (value, gf_function_of(memo->write)) {
        bool reads = (value->op == GF_IR_LOAD || value->op == GF_IR_GET) &&
                     (value->flags & GF_FEEDS_RESULT) && !(value->flags & GF_IS_WRITTEN);
        if (reads &&
            (memo->state.symbol ? value->symbol == memo->state.symbol : value == memo->read))
            return true;
    }
    return false;
}

bool gf_memo_is_flag(const gf_memo *memo)
{
    const gf_value *value = gf_write_value(memo->write);
    if (memo->write->op == GF_IR_ADD)
        return memo->read->op == GF_IR_CONTAINS;
    return value == NULL || (gf_value_is_fixed(value) && !(value->kinds & GF_IS_NOTHING) &&
                             !(value->op == GF_IR_LOAD && gf_memo_serves_hits(memo)));
}

typedef struct omission {
    const gf_memo *memo;
    gf_labels wanted, keyed;
} omission;

static gf_advice note_key(const gf_value *value, void *context)
{
    omission *search = context;
    const gf_value *scope = gf_value_scope_read(value);
    /* What the table is called, and what comes out of it, says nothing of its key. */
    if (value->op != GF_IR_CONSTANT &&
        (value->symbol == NULL || value->symbol != search->memo->state.symbol) &&
        value != search->memo->read)
        search->keyed |=
            (gf_value_labels(value) & (GF_CALLER | GF_LOCATION)) | (scope ? GF_SCOPE : 0);
    return GF_GO_ON;
}

/* Whether the block's test has a say in skipping the work, and is not a part of that work. */
static bool selects_hit(const gf_memo *memo, const gf_block *block)
{
    return block->next[1] != NULL &&
           (block <= memo->guard->block || block < memo->miss ||
            (block != memo->miss && !leads_to(memo->miss, memo->guard->block, block)));
}

static bool is_in_key(const gf_memo *memo, const gf_value *value)
{
    if (gf_slice_reaches(memo->read, GF_VIA_DATA, value))
        return true;
    for (const gf_block *block = gf_function_of(memo->write)->blocks; block < memo->write->block;
         block++)
        if ((block >= memo->guard->block || block->next[0] == memo->guard->block) &&
            selects_hit(memo, block) && gf_slice_reaches(gf_block_last(block), GF_VIA_DATA, value))
            return true;
    return false;
}

static gf_advice is_omitted(const gf_value *value, void *context)
{
    const omission *search = context;
    bool is_input = value->op == GF_IR_PARAMETER || (value->op == GF_IR_GET && value->name != NULL);
    if (value->op == GF_IR_LOG ||
        (value->op == GF_IR_GET && (gf_name_labels(value->name) & GF_SERVER) &&
         gf_value_stands_for(value->operands[0], GF_REQUEST)))
        return GF_GO_NO_FURTHER;
    if (gf_value_scope_read(value) != NULL && (search->wanted & GF_SCOPE) &&
        !(search->keyed & (GF_SCOPE | GF_LOCATION)))
        return GF_FOUND;
    /* `g.user` and `current_user().id` are parts of the scope. */
    if (!is_input || gf_value_scope_read(gf_value_base(value)) != NULL ||
        !gf_value_stands_for(value, search->wanted))
        return GF_GO_ON;
    const gf_value *base = gf_value_base(value);
    bool is_own = gf_value_is_self(base) &&
                  (search->memo->state.symbol == NULL || search->memo->state.symbol->per_instance);
    if (is_own || (base->op != GF_IR_PARAMETER && !gf_value_is_self(base)) ||
        is_in_key(search->memo, value) || gf_access_key(search->memo->write) == base ||
        (base != value && !gf_value_is_self(base) && is_in_key(search->memo, base) &&
         (search->keyed & GF_SCOPE)))
        return GF_GO_NO_FURTHER;
    return gf_value_labels(value) & search->keyed & GF_SCOPE ? GF_GO_NO_FURTHER : GF_FOUND;
}

const gf_value *gf_memo_omission(const gf_memo *memo, const gf_value *work, gf_labels labels)
{
    omission search = {memo, labels, 0};
    gf_slice(memo->read, GF_VIA_DATA, note_key, &search);
    gf_slice(gf_access_key(memo->write), GF_VIA_DATA, note_key, &search);
    for (const gf_block *block = gf_function_of(work)->blocks; block < memo->write->block; block++)
        if (selects_hit(memo, block) &&
            (block >= memo->guard->block || gf_value_scope(gf_block_last(block)) != NULL))
            gf_slice(gf_block_last(block), GF_VIA_DATA, note_key, &search);
    /* Who is calling settles their credential, their profile and their grant. */
    if (search.keyed & (GF_SESSION | GF_SECRET))
        return NULL;
    return gf_slice(work, GF_VIA_DATA, is_omitted, &search);
}
