/* unchecked-dispatch: a tool is run with no trace of the test that its listing makes, or that
 * another way to the same call makes. */
#include <stdlib.h>

#include "scan/analysis/decision.h"
#include "scan/analysis/dispatch.h"
#include "scan/analysis/grant.h"
#include "scan/analysis/state.h"
#include "scan/rules/rules.h"

enum { MAX_CALLERS = 8, MAX_BETWEEN = 2, MAX_LOG_NESTING = 4 };

#define RESTRICTING (GF_GRANT | GF_DENY | GF_SELECT | GF_AUTH | GF_CHECK | GF_SESSION | GF_RIGHTS)

static gf_advice restricts(const gf_value *value, void *context)
{
    (void)context;
    if (value->op == GF_IR_ITEM)
        return GF_GO_NO_FURTHER;
    bool is_named = value->op == GF_IR_GET || value->op == GF_IR_LOAD ||
                    value->op == GF_IR_PARAMETER || value->op == GF_IR_CALL;
    gf_labels labels = gf_name_labels(value->name);
    return is_named && (labels & RESTRICTING) && !(labels & GF_PLUMBING) ? GF_FOUND : GF_GO_ON;
}

/* Whether `value` goes into a log, and nowhere else. */
static bool is_only_logged(const gf_value *value, int depth)
{
    bool is_logged = false;
    GF_EACH_VALUE (user, gf_function_of(value)) {
        for (uint32_t i = 0; i < user->count; i++) {
            if (user->operands[i] != value)
                continue;
            bool is_part = user->op == GF_IR_TEXT || user->op == GF_IR_PLUS ||
                           user->op == GF_IR_KEYWORD || user->op == GF_IR_COLLECTION;
            is_logged =
                user->op == GF_IR_LOG || (is_part && depth > 0 && is_only_logged(user, depth - 1));
            if (!is_logged)
                return false;
        }
    }
    return is_logged;
}

/* Whether the function, or one that it calls, makes any check or uses `name`. */
static bool checks_within(const gf_function *function, const gf_name *name, int depth)
{
    if (function->summary.refuses)
        return true;
    GF_EACH_VALUE (value, function) {
        bool tests_grant = value->op == GF_IR_CONTAINS &&
                           (gf_value_labels(value->operands[0]) & (GF_GRANT | GF_DENY));
        if (tests_grant || gf_call_checks(value) ||
            (name != NULL && value->name == name && value->op != GF_IR_PARAMETER &&
             value->op != GF_IR_KEYWORD && !is_only_logged(value, MAX_LOG_NESTING)))
            return true;
        if (depth > 0 && value->op == GF_IR_CALL && value->function != NULL &&
            value->function->module == function->module &&
            checks_within(value->function, name, depth - 1))
            return true;
    }
    return false;
}

static bool has_guarding_decorator(const gf_function *function)
{
    const gf_value *closure = function->definition;
    GF_EACH_VALUE (value, closure ? closure->block : function->blocks)
        if (value->op == GF_IR_DECORATE && value->operands[1] == closure &&
            gf_slice_labels(value->operands[0], GF_VIA_OPERANDS, GF_AUTH | GF_CHECK))
            return true;
    return false;
}

static bool is_checked(const gf_function *function, const gf_name *name, int depth)
{
    size_t count = 0;
    if (checks_within(function, name, depth) || has_guarding_decorator(function))
        return true;
    GF_EACH_USE (use, function->callers)
        if (depth == 0 || ++count > MAX_CALLERS ||
            !is_checked(gf_function_of(use->value), name, depth - 1))
            return false;
    return count > 0;
}

/* A filter over tools, in a function that lists them. */
typedef struct listing {
    const gf_value *source;      /* what is filtered */
    const gf_value *restriction; /* what the filter asks */
} listing;

static listing filter_at(const gf_value *value)
{
    const gf_value *tests[GF_MAX_TESTS];
    if (value->op == GF_IR_INTERSECT)
        return (listing){gf_value_plain(value->operands[0]),
                         gf_slice(value->operands[1], GF_VIA_OPERANDS, restricts, NULL)};
    bool keeps = value->op == GF_IR_ADD || value->op == GF_IR_YIELD;
    const gf_value *item =
        keeps && value->count > 0
            ? gf_slice_op(value->operands[value->count - 1], GF_VIA_OPERANDS, GF_IR_ITEM)
            : NULL;
    for (size_t i = 0, count = item ? gf_block_tests(value->block, tests) : 0; i < count; i++) {
        const gf_value *restriction =
            tests[i] > item ? gf_slice(tests[i], GF_VIA_OPERANDS, restricts, NULL) : NULL;
        if (restriction != NULL)
            return (listing){gf_value_plain(item->operands[0]), restriction};
    }
    return (listing){0};
}

static bool is_same_table(const gf_value *left, const gf_value *right)
{
    /* A constructor filters its argument, which is also the member. */
    bool is_argument = left->op == GF_IR_PARAMETER && gf_function_of(left)->is_constructor &&
                       right->op == GF_IR_GET && gf_slice_reaches(right, GF_VIA_MEMORY, left);
    if ((left->op != right->op && !is_argument) ||
        (left->op != GF_IR_LOAD && left->op != GF_IR_GET && left->op != GF_IR_PARAMETER) ||
        left->name != right->name || left->name == NULL)
        return false;
    return left->op == GF_IR_LOAD ? left->symbol == right->symbol
                                  : gf_function_class(gf_function_of(left)) ==
                                        gf_function_class(gf_function_of(right));
}

static bool has_role(const gf_function *function, gf_opcode role)
{
    gf_labels labels = gf_name_labels(function->name);
    if (function->summary.role == role)
        return true;
    return (labels & GF_AGENT_TOOL) && (labels & GF_TOOL) &&
           (role == GF_IR_AS_TOOL_LIST ? gf_labels_have(labels, GF_LISTING, GF_PLURAL)
                                       : (labels & GF_RUNS_FIRST) && !(labels & GF_PLURAL));
}

static listing filter_within(const gf_function *function, const gf_value *table, int depth)
{
    GF_EACH_VALUE (value, function) {
        listing found = filter_at(value);
        if (found.restriction != NULL && (table == NULL || is_same_table(found.source, table)))
            return found;
        if (depth > 0 && value->op == GF_IR_CALL && value->function != NULL &&
            (value->flags & GF_FEEDS_RESULT) &&
            (found = filter_within(value->function, table, depth - 1)).restriction != NULL)
            return found;
    }
    return (listing){0};
}

/* A filter that the caller passes in is no restriction. */
static gf_advice is_wish(const gf_value *value, void *context)
{
    (void)context;
    return value->op == GF_IR_PARAMETER && (gf_value_labels(value) & GF_NARROWING) ? GF_FOUND
                                                                                   : GF_GO_ON;
}

/* What is called is told what is allowed, and may check for itself. */
static bool is_given_restriction(const gf_value *sink)
{
    for (uint32_t i = 1; i < sink->count; i++)
        if (sink->operands[i]->op != GF_IR_CONSTANT &&
            (gf_value_labels(sink->operands[i]) & (GF_GRANT | GF_SELECT | GF_STANDING)))
            return true;
    return false;
}

static bool is_tested_by(const gf_value *sink, const gf_value *restriction)
{
    const gf_value *tests[GF_MAX_TESTS];
    for (size_t i = gf_block_tests(sink->block, tests); i-- > 0;)
        if (tests[i]->op != GF_IR_MORE && gf_slice_reaches(tests[i], GF_VIA_DATA, restriction))
            return true;
    return false;
}

static char *mention(const gf_function *function, const char *if_nameless)
{
    return function->name ? gf_format("`%s`", function->name->text) : gf_strdup(if_nameless);
}

static void report_listing(gf_candidates *out, const gf_value *sink, const gf_function *lister,
                           listing found, gf_level level)
{
    const gf_function *function = gf_function_of(sink);

    if (gf_slice(found.restriction, GF_VIA_OPERANDS, is_wish, NULL) != NULL ||
        is_given_restriction(sink) ||
        (sink->function != NULL && checks_within(sink->function, found.restriction->name, 1)))
        return;
    if (function == lister
            ? function->summary.refuses || gf_slice_reaches(sink, GF_VIA_DATA, found.restriction) ||
                  is_tested_by(sink, found.restriction)
            : is_checked(function, found.restriction->name, 2))
        return;
    char *handler = mention(function, "the call's handler"),
         *listed_by = mention(lister, "the listing's handler");
    gf_candidates_add(
        out, (gf_spot){level, sink, gf_candidates_spell(out, sink), function},
        "%s dispatches whatever it is asked for, though %s lists only what is allowed", handler,
        listed_by);
    free(handler);
    free(listed_by);
    gf_candidates_relate(out, found.restriction, "the listing is filtered by this");
    gf_candidates_relate(out, function->definition, "a call arrives here");
}

static void check_table(gf_candidates *out, const gf_value *sink, const gf_value *lookup)
{
    const gf_value *table = gf_value_plain(lookup->operands[0]);
    const gf_module *home =
        table->op == GF_IR_LOAD ? table->symbol->module : gf_function_of(sink)->module;
    bool holds_tools = gf_value_labels(table) & (GF_TOOL | GF_WIDE);
    if (gf_slice_op(gf_access_key(lookup), GF_VIA_OPERANDS, GF_IR_PARAMETER) == NULL)
        return;
    GF_EACH_FUNCTION (lister, home) {
        listing found = filter_within(lister, table, 0);
        if (found.restriction != NULL) {
            report_listing(out, sink, lister, found,
                           holds_tools && (gf_name_labels(found.restriction->name) & RESTRICTING &
                                               ~GF_SELECT ||
                                           gf_value_base(found.restriction)->op == GF_IR_PARAMETER)
                               ? GF_LEVEL_WARNING
                               : GF_LEVEL_NOTE);
            return;
        }
    }
}

/* The two handlers of a tool server, whatever lies behind them. */
static void check_handlers(gf_candidates *out, const gf_function *function)
{
    const gf_value *sink = NULL;
    GF_EACH_VALUE (value, function)
        if (value->op == GF_IR_CALL &&
            (sink == NULL || (gf_call_runs_tool(value) && !gf_call_runs_tool(sink))))
            sink = value;
    GF_EACH_FUNCTION (lister, function->module) {
        if (sink == NULL || lister->class != function->class || lister->outer != function->outer ||
            !has_role(lister, GF_IR_AS_TOOL_LIST))
            continue;
        listing found = filter_within(lister, NULL, 1);
        if (found.restriction != NULL) {
            report_listing(out, sink, lister, found, GF_LEVEL_WARNING);
            return;
        }
    }
}

static bool is_same_call(const gf_value *left, const gf_value *right)
{
    if (right->op != GF_IR_CALL || left->flags % 2 != right->flags % 2 ||
        left->name != right->name || left->function != right->function)
        return false;
    const gf_value *one = gf_call_lookup(left), *other = gf_call_lookup(right);
    if (one != NULL || other != NULL)
        return one != NULL && other != NULL && is_same_table(one->operands[0], other->operands[0]);
    return left->name != NULL &&
           (left->function != NULL ||
            gf_value_labels(left->operands[0]) == gf_value_labels(right->operands[0]));
}

/* A check before `call` that is about something which the call is given too. */
static const gf_value *check_before(const gf_value *call)
{
    GF_EACH_VALUE (check, gf_function_of(call)) {
        for (uint32_t i = 1; check < call && gf_call_checks(check) && i < check->count; i++) {
            const gf_value *subject = gf_value_plain(check->operands[i]);
            /* Who sent a request is checked for all that comes from it. */
            if (gf_value_stands_for(subject, GF_SESSION) &&
                !gf_value_is_self(gf_value_base(subject)))
                subject = gf_value_base(subject);
            if (subject->op != GF_IR_CONSTANT && !gf_value_is_self(subject) &&
                gf_slice_reaches(call, GF_VIA_OPERANDS, subject))
                return check;
        }
    }
    return NULL;
}

/* The check is of who is calling, and this function is told of that caller in the same way. */
static bool serves_same_caller(const gf_function *function, const gf_value *check)
{
    for (uint32_t i = 1; i < check->count; i++) {
        const gf_value *caller = gf_value_plain(check->operands[i]), *base = gf_value_base(caller);
        for (uint32_t j = function->has_self; j < function->parameter_count; j++)
            if (base->op == GF_IR_PARAMETER && base->name == function->values[j].name &&
                function->callers == NULL &&
                (gf_value_stands_for(caller, GF_SESSION) ||
                 (gf_name_labels(base->bound) & GF_CLIENT)))
                return true;
    }
    return false;
}

/* The call is what the check is there for: it comes next, and is no helper that all code uses. */
static bool guards_just(const gf_value *check, const gf_value *call)
{
    size_t between = 0, callers = 0;
    for (const gf_value *value = check + 1; value < call; value++)
        between += value->op == GF_IR_CALL && value->block->refusal == NULL;
    GF_EACH_USE (use, call->function ? call->function->callers : NULL)
        callers++;
    /* A call that is given nothing, such as `commit()`, or whose result is not the answer, is no
     * deed. */
    bool is_deed = call->count > 1 && gf_value_is(gf_block_last(call->block), GF_IR_RETURN) &&
                   gf_block_last(call->block)->operands[0] == call;
    return is_deed && between <= MAX_BETWEEN && callers <= MAX_CALLERS / 2;
}

static bool is_called_within(const gf_function *function, const gf_function *model)
{
    GF_EACH_USE (use, function->callers)
        if (gf_function_of(use->value) == model)
            return true;
    return false;
}

static void report_sibling(gf_candidates *out, const gf_value *sink, const gf_value *guarded,
                           const gf_value *check, gf_level level)
{
    const gf_function *function = gf_function_of(sink);
    const char *name = gf_candidates_spell(out, sink);
    gf_candidates_add(
        out,
        (gf_spot){gf_function_is_aside(function) ? GF_LEVEL_NOTE : level, sink, name, function},
        "`%s` reaches `%s` without the check by `%s` that comes before it elsewhere",
        function->name ? function->name->text : "a handler", name, gf_candidates_spell(out, check));
    gf_candidates_relate(out, check, "checked here");
    gf_candidates_relate(out, guarded, "before the same call");
}

static void check_siblings(gf_candidates *out, const gf_value *guarded, const gf_value *check)
{
    const gf_function *model = gf_function_of(guarded);
    bool runs_tool = gf_call_runs_tool(guarded);
    bool is_effect = !(guarded->flags & GF_IS_USED) ||
                     gf_block_last(guarded->block)->op == GF_IR_RETURN ||
                     (guarded->flags & GF_FEEDS_RESULT);
    if (!runs_tool &&
        (!is_effect || (gf_name_labels(guarded->name) & (GF_NOISE | GF_GETS | GF_ERROR))))
        return;
    GF_EACH_FUNCTION (function, model->module) {
        if (function == model || function->class != model->class ||
            function->outer != model->outer || function->summary.at_startup ||
            (!runs_tool && !function->summary.takes_request &&
             !serves_same_caller(function, check)))
            continue;
        GF_EACH_VALUE (sink, function) {
            if (!is_same_call(guarded, sink))
                continue;
            if (gf_slice_op(sink->count > 1 ? sink->operands[1] : sink, GF_VIA_OPERANDS,
                            GF_IR_PARAMETER) == NULL ||
                is_checked(function, check->name, 2))
                break;
            bool is_likely =
                !is_called_within(function, model) &&
                (runs_tool || (serves_same_caller(function, check) && guards_just(check, guarded)));
            report_sibling(out, sink, guarded, check, is_likely ? GF_LEVEL_WARNING : GF_LEVEL_NOTE);
            break;
        }
    }
}

/* Another arm of the same function makes the same call, and passes no check on its way. */
static void check_branches(gf_candidates *out, const gf_value *guarded, const gf_value *check)
{
    const gf_function *function = gf_function_of(guarded);
    if (!gf_call_runs_tool(guarded))
        return;
    GF_EACH_VALUE (sink, function) {
        if (sink == guarded || !is_same_call(guarded, sink) ||
            gf_block_leads_to(sink->block, check->block))
            continue;
        bool is_checked = false;
        GF_EACH_VALUE (other, function)
            is_checked = is_checked || (other < sink && gf_call_checks(other) &&
                                        gf_block_leads_to(other->block, sink->block));
        if (!is_checked)
            report_sibling(out, sink, guarded, check, GF_LEVEL_WARNING);
    }
}

void gf_check_dispatch(gf_candidates *out, const gf_function *function)
{
    bool has_checked = false;
    if (has_role(function, GF_IR_AS_TOOL_CALL))
        check_handlers(out, function);
    GF_EACH_VALUE (call, function) {
        if (call->op != GF_IR_CALL || function->summary.at_startup)
            continue;
        const gf_value *lookup = gf_call_lookup(call);
        if (lookup != NULL && !gf_candidates_are_late(out))
            check_table(out, call, lookup);
        if (gf_call_checks(call)) {
            has_checked = true;
            continue;
        }
        const gf_value *check =
            has_checked && call->block->refusal == NULL && !gf_candidates_are_late(out)
                ? check_before(call)
                : NULL;
        if (check != NULL && !(gf_name_labels(check->name) & GF_LOCATION) &&
            gf_block_leads_to(check->block, call->block)) {
            check_siblings(out, call, check);
            check_branches(out, call, check);
        }
    }
}
