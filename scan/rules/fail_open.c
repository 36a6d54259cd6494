/* fail-open. The function is solved from each handler, and from each failure that is a value, and
 * the result compared with the usual run. */
#include "scan/analysis/decision.h"
#include "scan/analysis/fallible.h"
#include "scan/analysis/grant.h"
#include "scan/analysis/state.h"
#include "scan/rules/rules.h"

enum { MAX_TRIED_BLOCKS = 32 };

typedef struct failure {
    const gf_value *at;   /* the handler, or the call that fails */
    const gf_value *work; /* what fails */
    gf_flow failed, usual;
    gf_answer answer;
} failure;

static bool is_work(const gf_value *value)
{
    return (value->op == GF_IR_CALL && !(gf_name_labels(value->name) & GF_NOISE)) ||
           value->op == GF_IR_SPAWN || (value->op == GF_IR_GET && (value->flags & GF_WAS_CALL));
}

static const gf_value *first_work(const gf_block *block)
{
    GF_EACH_VALUE (value, block)
        if (is_work(value))
            return value;
    return NULL;
}

static bool is_tried(const gf_block *handler, const gf_block *block)
{
    size_t index = (size_t)(block - block->function->blocks);
    return index >= handler->tried_first && index < handler->tried_end;
}

/* The check among what is tried, or else the outermost call of the first statement that has one. */
static const gf_value *tried_work(const gf_block *handler)
{
    const gf_value *first = NULL;
    for (uint32_t i = handler->tried_first; i < handler->tried_end; i++) {
        GF_EACH_VALUE (value, &handler->function->blocks[i]) {
            if (gf_call_checks(value))
                return value;
            bool is_better = first == NULL ||
                             value->line - value->lines_down == first->line - first->lines_down ||
                             ((value->flags & GF_IS_AWAITED) && !(first->flags & GF_IS_AWAITED));
            first = is_work(value) && is_better && value->block->refusal == NULL ? value : first;
        }
    }
    return first;
}

static gf_advice comes_from_try(const gf_value *value, void *handler)
{
    return gf_function_of(value) == ((const gf_block *)handler)->function &&
                   is_tried(handler, value->block) && value->op != GF_IR_CONSTANT
               ? GF_FOUND
               : GF_GO_ON;
}

/* Whether what failed has a say in reaching, or in the result of, that refusal or return. */
static bool decides(const failure *each, const gf_value *ending)
{
    const gf_block *handler = each->at->block;
    bool is_handler = each->at->op == GF_IR_CAUGHT;
    if (!is_handler || is_tried(handler, ending->block))
        return true;
    const gf_value *tests[GF_MAX_TESTS];
    for (size_t i = gf_block_tests(ending->block, tests); i-- > 0;)
        if (i < 3 && gf_slice(tests[i], GF_VIA_OPERANDS, comes_from_try, (void *)handler) != NULL)
            return true;
    return ending->op == GF_IR_RETURN &&
           gf_slice(ending, GF_VIA_OPERANDS, comes_from_try, (void *)handler) != NULL;
}

/* The return that lets the caller in, if every way on from the failure ends in one. */
static const gf_value *allowing_exit(const failure *each)
{
    const gf_value *exit = NULL;
    bool could_refuse = false;
    GF_EACH_BLOCK (block, gf_function_of(each->at)) {
        const gf_value *last = gf_block_last(block);
        if (last == NULL || (last->op != GF_IR_RETURN && last->op != GF_IR_RAISE))
            continue;
        if (gf_flow_reach(&each->failed, block) &&
            !gf_return_allows(&each->failed, last, each->answer))
            return NULL;
        exit = exit || !gf_flow_reach(&each->failed, block) ? exit : last;
        could_refuse = could_refuse ||
                       (gf_flow_reach(&each->usual, block) &&
                        !gf_return_allows(&each->usual, last, each->answer) &&
                        (decides(each, last) || (exit && gf_value_says_allow(exit->operands[0]))));
    }
    return could_refuse ? exit : NULL;
}

static bool goes_on(const failure *each)
{
    bool returns = false;
    GF_EACH_BLOCK (block, gf_function_of(each->at)) {
        const gf_value *last = gf_block_last(block);
        if (!gf_flow_reach(&each->failed, block))
            continue;
        bool is_own = !gf_flow_reach(&each->usual, block);
        if (is_own &&
            (block->refusal != NULL || block->next[0] == NULL || first_work(block) != NULL))
            return false;
        GF_EACH_VALUE (value, block)
            if (gf_call_checks(value) || (is_own && gf_value_is_write(value)))
                return false;
        returns |= gf_value_is(last, GF_IR_RETURN) && block->refusal == NULL &&
                   !gf_return_refuses(&each->failed, last, each->answer);
    }
    return returns;
}

/* A function that can refuse, and whose own check is under no handler. */
static bool is_unguarded_gate(const gf_function *function)
{
    GF_EACH_BLOCK (block, function) {
        const gf_value *tests[GF_MAX_TESTS];
        if (block->refusal == NULL || gf_block_tests(block, tests) == 0)
            continue;
        const gf_value *check = gf_slice_op(tests[0], GF_VIA_OPERANDS, GF_IR_CALL);
        if (check != NULL && check->block->on_error == NULL &&
            (gf_value_is(gf_block_last(block), GF_IR_RAISE) || gf_value_is_write(block->refusal)))
            return true;
    }
    return false;
}

static bool is_tested(const gf_value *call)
{
    const gf_value *last = gf_block_last(call->block);
    return last->op == GF_IR_BRANCH && last->operands[0] == call;
}

static bool swallows_check(const failure *each)
{
    const gf_value *work = each->work;
    bool is_hook = work->op == GF_IR_CALL && work->function == NULL &&
                   work->operands[0]->op == GF_IR_ITEM &&
                   !(work->flags & (GF_ON_RECEIVER | GF_IS_USED));
    if (is_hook)
        return gf_slice_callee(work->operands[0], is_unguarded_gate) != NULL && goes_on(each);
    gf_labels labels = gf_name_labels(work->name);
    bool is_gate = (labels & (GF_GATE | GF_ONE_WORD)) ||
                   ((labels & GF_VERIFY) && work->function != NULL &&
                    work->function->summary.refuses && !(work->flags & GF_IS_USED));
    /* A check that answers with its result does not refuse by raising. */
    if (!is_gate || (work->count < 2 && !(labels & (GF_AUTH | GF_RIGHTS))) ||
        (labels & GF_PLURAL && work->flags & GF_IS_USED) || (work->flags & GF_FEEDS_RESULT) ||
        is_tested(work) || !gf_call_enforces(work) || !goes_on(each))
        return false;
    /* A result that is tested afterwards may still turn the caller away. */
    bool acts = gf_function_is_check(gf_function_of(work));
    GF_EACH_BLOCK (block, gf_function_of(each->at)) {
        if (!gf_flow_reach(&each->failed, block))
            continue;
        if (block->refusal != NULL && decides(each, block->refusal))
            return false;
        GF_EACH_VALUE (value, block)
            acts |= value > each->at && is_work(value) && gf_flow_reach(&each->usual, block);
    }
    /* What the check guards may lie in the same `try`, and then fails with it. */
    for (uint32_t i = each->at->block->tried_first; i < each->at->block->tried_end; i++)
        GF_EACH_VALUE (value, &gf_function_of(each->at)->blocks[i])
            acts &= value <= work || !is_work(value) || gf_call_checks(value);
    return acts;
}

/* A grant that cannot be loaded becomes everything. */
static const gf_value *widening_exit(const failure *each)
{
    GF_EACH_BLOCK (block, gf_function_of(each->at)) {
        const gf_value *last = gf_block_last(block);
        if (!gf_value_is(last, GF_IR_RETURN) || !gf_flow_reach(&each->failed, block) ||
            gf_flow_reach(&each->usual, block))
            continue;
        const gf_value *result = gf_value_plain(last->operands[0]);
        gf_labels labels = gf_value_labels(result);
        bool is_star = result->op == GF_IR_COLLECTION && result->count == 1 &&
                       gf_is_one_of(gf_name_text(result->operands[0]->name), "*");
        if (is_star ? gf_function_labels(gf_function_of(each->at)) & GF_GRANT
                    : gf_value_is_fixed(result) &&
                          gf_labels_have(labels, GF_WIDE, GF_OF_TOOLS | GF_RIGHTS))
            return last;
        GF_EACH_BLOCK (other, gf_function_of(each->at)) {
            const gf_value *usual = gf_block_last(other);
            const gf_value *narrowing =
                gf_value_is(usual, GF_IR_RETURN) && gf_flow_reach(&each->usual, other)
                    ? gf_value_narrowing(usual->operands[0])
                    : NULL;
            if (narrowing != NULL && result->op != GF_IR_CONSTANT &&
                result->count + (result->op != GF_IR_COLLECTION) > 0 &&
                gf_slice_reaches(narrowing, GF_VIA_OPERANDS, result))
                return last;
        }
    }
    return NULL;
}

/* The handler is there for input of the wrong shape, and not for an outage. */
static bool expects_bad_input(const gf_value *caught)
{
    if (caught->op != GF_IR_CAUGHT)
        return false;
    const gf_value *types = caught->count > 0 ? caught->operands[0] : NULL;
    /* An error that is named for a failed check is that check's answer. */
    bool expects = gf_value_is(types, GF_IR_LOCAL_ERROR) ||
                   (types && types->op != GF_IR_COLLECTION &&
                    (gf_name_labels(types->name) & (GF_AUTH | GF_REFUSAL)));
    for (uint32_t i = 0; gf_value_is(types, GF_IR_COLLECTION) && i < types->count; i++) {
        if (types->operands[i]->op != GF_IR_LOCAL_ERROR &&
            gf_value_class(types->operands[i]) == NULL)
            return false;
        expects |= types->operands[i]->op == GF_IR_LOCAL_ERROR;
    }
    for (uint32_t i = caught->block->tried_first; !types && i < caught->block->tried_end; i++) {
        GF_EACH_VALUE (value, &gf_function_of(caught)->blocks[i]) {
            if ((value->flags & GF_IS_AWAITED) && value->op != GF_IR_FALLIBLE)
                return false;
            expects |= value->op == GF_IR_FALLIBLE;
        }
    }
    return expects;
}

static gf_advice is_status(const gf_value *value, void *context)
{
    (void)context;
    return value->op == GF_IR_CONSTANT && gf_is_one_of(gf_name_text(value->name), "200 401 403")
               ? GF_FOUND
           : value->op == GF_IR_CALL ? GF_GO_NO_FURTHER
                                     : GF_GO_ON;
}

static bool relays_refusal(const gf_value *refusal)
{
    const gf_value *tests[GF_MAX_TESTS];
    return gf_block_tests(refusal->block, tests) > 0 &&
           gf_slice(tests[0], GF_VIA_OPERANDS, is_status, NULL) != NULL;
}

/* The failure leads to another source of the answer, or to a reply of its own. */
static bool has_another_way(const failure *each, const gf_value *skipped)
{
    GF_EACH_VALUE (value, gf_function_of(each->at)) {
        if (!gf_flow_reach(&each->failed, value->block))
            continue;
        /* A credential that cannot be read in one way may be good in another. */
        if (gf_call_checks(value) &&
            ((value->flags & GF_FEEDS_RESULT) || (gf_name_labels(each->work->name) & GF_OF_CALLER)))
            return true;
        bool is_own = !gf_flow_reach(&each->usual, value->block);
        if (is_own && value->op == GF_IR_GET && value->bound && gf_value_is_fixed(value) &&
            !gf_value_says_allow(value))
            return true;
        if (value->op == GF_IR_RETURN && skipped->op == GF_IR_RETURN &&
            value->block->refusal == NULL &&
            (gf_flow_kinds(&each->failed, value->operands[0]) & each->answer.refusing &
             GF_IS_BOOLEAN))
            return true;
        if (value->op == GF_IR_CALL && is_work(value) && !(value->flags & GF_IS_USED) && is_own)
            return true;
    }
    return false;
}

/* What a check guards may lie in the same `try`, and then fails with it. */
static bool works_after(const gf_block *handler, const gf_value *check)
{
    for (uint32_t i = handler->tried_first; i < handler->tried_end; i++)
        GF_EACH_VALUE (value, &handler->function->blocks[i])
            if (value > check && is_work(value) && !(value->flags & GF_IS_USED) &&
                value->block->refusal == NULL && !gf_call_checks(value))
                return true;
    return false;
}

/* A refusal that the failure keeps from being made, while what it guards goes ahead. */
static const gf_value *skipped_refusal(const failure *each)
{
    const gf_function *function = gf_function_of(each->at);
    const gf_value *skipped = gf_flow_skipped_refusal(&each->failed, &each->usual, each->answer);
    if (skipped == NULL || !decides(each, skipped))
        return NULL;
    if (has_another_way(each, skipped) ||
        (each->at->op == GF_IR_CAUGHT && works_after(each->at->block, skipped)))
        return NULL;
    bool only_checks = gf_function_is_check(function) ||
                       ((gf_name_labels(function->name) & (GF_VERIFY | GF_AUTH)) &&
                        !(gf_name_labels(function->name) & GF_HANDLER)) ||
                       each->answer.allowing != 0;
    if (only_checks && (each->answer.allowing != 0 || skipped->block->refusal != NULL))
        return skipped;
    return skipped->block->refusal && gf_refusal_protects(skipped, &each->failed, &each->usual)
               ? skipped
               : NULL;
}

/* A check with three answers is tested as if it had two, and its error goes the way of a yes. */
static const gf_value *missed_refusal(const failure *each)
{
    const gf_block *block = each->at->block;
    if (each->at->op == GF_IR_CAUGHT || block->next[1] == NULL ||
        !(gf_flow_kinds(&each->failed, each->at) & GF_IS_NEGATIVE) ||
        !gf_slice_reaches(gf_block_last(block), GF_VIA_OPERANDS, each->at))
        return NULL;
    for (int edge = 0; edge < 2; edge++)
        if (block->next[edge]->refusal != NULL &&
            !gf_flow_reach(&each->failed, block->next[edge]) &&
            block->next[!edge]->refusal == NULL && first_work(block->next[!edge]) != NULL)
            return block->next[edge]->refusal;
    return NULL;
}

/* A result means "allow" only in a function that gives verdicts, and not data. */
static bool gives_verdicts(const gf_function *function)
{
    gf_flow paths = gf_flow_solve((gf_premise){.start = function->blocks});
    bool gives = gf_function_is_check(function) || function->summary.refuses, all = true;
    GF_EACH_BLOCK (block, function) {
        const gf_value *last = gf_block_last(block);
        all &= !gf_value_is(last, GF_IR_RETURN) ||
               !(gf_flow_kinds(&paths, last->operands[0]) & ~(GF_IS_BOOLEAN | GF_IS_NEGATIVE));
    }
    gf_flow_clear(&paths);
    return gives || all;
}

/* Whatever it finds is a reason to refuse. */
static bool gives_objections(gf_answer answer)
{
    return answer.is_direct && (answer.refusing & GF_IS_OTHER);
}

/* Its result is a policy, or a list of what is allowed or barred. */
static bool loads_rules(const gf_function *function, const gf_value *use)
{
    return (gf_name_labels(function->name) | gf_value_labels(use)) & (GF_GRANT | GF_DENY | GF_AUTH);
}

/* A handler around a long stretch of work is not about a check that lies somewhere in it. */
static bool is_catch_all(const gf_value *caught)
{
    return caught->op == GF_IR_CAUGHT &&
           caught->block->tried_end - caught->block->tried_first > MAX_TRIED_BLOCKS;
}

/* A plain yes or no needs two witnesses: of its name, a caller's refusal, and a parameter that says
 * who or what is asked about. */
static bool is_unsupported(const failure *each, const gf_value *exit)
{
    const gf_function *function = gf_function_of(exit);
    const gf_value *result = exit->operands[0];
    if (result->op != GF_IR_CONSTANT ||
        gf_labels_have(gf_name_labels(each->work->name), GF_ASK | GF_VERIFY, GF_CHECK | GF_GATE) ||
        gf_function_parameter(function, GF_CALLER | GF_REQUEST | GF_ABILITY) != NULL)
        return false;
    return each->answer.use == NULL
               ? function->callers != NULL
               : result->kinds == GF_IS_FALSE && !gf_function_is_check(function) &&
                     !function->module->semantics->errors_are_values;
}

/* Something besides a word of refusal says that this is a matter of permission. */
static bool is_about_access(const failure *each, const gf_value *exit)
{
    const gf_function *function = gf_function_of(each->at);
    const gf_symbol *class = gf_function_class(function);
    const gf_value *work = each->work;
    /* A cache's "nothing" means that it does not know. */
    if ((class != NULL && (class->name->labels & GF_CACHE)) ||
        (function->module->labels & GF_NOISE))
        return false;
    gf_labels labels = gf_value_labels(work) | gf_function_labels(function);
    for (uint32_t i = 0; i < work->count && i < 3; i++)
        labels |= work->operands[i]->op == GF_IR_CONSTANT ? 0 : gf_value_labels(work->operands[i]);
    return (labels &
            (GF_AUTH | GF_GRANT | GF_RIGHTS | GF_DENY | GF_CHECK | GF_VERIFY | GF_OF_CALLER)) ||
           each->answer.is_direct || (exit != NULL && gf_value_says_allow(exit->operands[0])) ||
           each->at->op != GF_IR_CAUGHT || work->operands[0]->op == GF_IR_ITEM;
}

static void judge(gf_candidates *out, failure *each)
{
    const gf_function *function = gf_function_of(each->at);
    each->answer = gf_function_answer(function);
    if (each->answer.use != NULL && !gives_verdicts(function) && !gf_call_checks(each->work) &&
        !loads_rules(function, each->answer.use) && !gives_objections(each->answer))
        each->answer = (gf_answer){0};
    const gf_value *exit = allowing_exit(each);
    /* An error that is passed up is for the caller to read rightly. */
    if (exit != NULL && exit->operands[0]->kinds == GF_IS_NEGATIVE)
        return;
    exit = exit ? exit : widening_exit(each);
    const gf_value *skipped = exit ? NULL : skipped_refusal(each);
    skipped = exit || skipped ? skipped : missed_refusal(each);
    if (exit == NULL && skipped == NULL && (each->at->op != GF_IR_CAUGHT || !swallows_check(each)))
        return;
    gf_labels labels = gf_name_labels(function->name);
    bool is_plain =
        exit != NULL &&
        gf_function_parameter(function, GF_CALLER | GF_REQUEST | GF_AGENT_TOOL) != NULL &&
        gf_labels_have(labels, GF_CHECK, GF_GATE) && exit->operands[0]->op == GF_IR_CONSTANT &&
        exit->operands[0]->kinds == GF_IS_TRUE;
    /* A server's own 401 comes in a reply, which a client only passes on. */
    bool is_doubtful = expects_bad_input(each->at) ||
                       (skipped != NULL && relays_refusal(skipped)) || is_catch_all(each->at) ||
                       !is_about_access(each, exit) || gf_function_is_aside(function) ||
                       (exit != NULL && is_unsupported(each, exit));
    gf_level level = is_doubtful ? GF_LEVEL_NOTE : is_plain ? GF_LEVEL_ERROR : GF_LEVEL_WARNING;
    const char *name = gf_candidates_spell(out, each->work);
    gf_candidates_add(out, (gf_spot){level, each->at, name, function},
                      "when `%s` fails, the request is allowed", name);
    gf_candidates_relate(out, each->work, "this can fail");
    gf_candidates_relate(out, exit, "the failure leads here");
    gf_candidates_relate(out, skipped, "this refusal is skipped");
    gf_candidates_relate(out, exit ? each->answer.use : NULL, "the result decides here");
}

/* The run of a `try` in which no handler is entered. */
static gf_premise without_errors(const gf_block *handler)
{
    const gf_block *blocks = handler->function->blocks, *landing = &blocks[handler->tried_end];
    while (landing < handler && landing->tried_end != handler->tried_end)
        landing++;
    uint32_t index = (uint32_t)(landing - blocks);
    return (gf_premise){&blocks[handler->tried_first], .avoid_first = index,
                        .avoid_end = index + 1};
}

static void try_failure(gf_candidates *out, failure each, gf_premise failed, gf_premise usual)
{
    if (each.work == NULL || gf_candidates_are_late(out))
        return;
    each.failed = gf_flow_solve(failed);
    each.usual = gf_flow_solve(usual);
    judge(out, &each);
    gf_flow_clear(&each.failed);
    gf_flow_clear(&each.usual);
}

void gf_check_fail_open(gf_candidates *out, const gf_function *function)
{
    bool decides =
        function->summary.refuses || gf_function_is_check(function) || function->block_count < 12;
    GF_EACH_VALUE (value, function) {
        const gf_block *block = value->block;
        unsigned kinds = function->module->semantics->errors_are_values && decides
                             ? gf_call_failing_kinds(value)
                             : 0;
        if (value->op == GF_IR_CAUGHT)
            try_failure(out, (failure){value, .work = tried_work(block)},
                        (gf_premise){block, .avoid_first = block->tried_first,
                                     .avoid_end = block->tried_end},
                        without_errors(block));
        else if (kinds != 0)
            try_failure(out, (failure){value, .work = value},
                        (gf_premise){block, .subject = value, .kinds = kinds},
                        (gf_premise){block, .subject = value,
                                     .kinds = GF_IS_ANYTHING & ~kinds & ~GF_IS_EMPTY &
                                              (kinds == GF_IS_NONE ? ~GF_IS_FALSE : ~0U)});
    }
}
