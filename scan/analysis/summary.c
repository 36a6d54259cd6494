#include "scan/analysis/summary.h"

#include <stdlib.h>
#include <string.h>

#include "scan/analysis/decision.h"
#include "scan/analysis/dispatch.h"
#include "scan/analysis/state.h"

enum { NEAR_DEPTH = 3, MAX_DEPTH = 8, MAX_USES = 32, SETTER_VALUES = 48 };

#define SCOPE_WORDS (GF_CALLER | GF_LOCATION | GF_GRANT)

typedef GF_ARRAY(gf_function *) function_list;

/* A variable that says which profile is current, because some function switches it. */
static bool is_switched(const gf_symbol *symbol, const gf_name *field)
{
    size_t count = 0;
    gf_labels labels = symbol->name->labels | gf_name_labels(field);
    if (symbol->storage != GF_GLOBAL ||
        !(labels & (GF_SCOPE | GF_CURRENT | GF_OVERRIDE | GF_DETAIL)) ||
        (labels & (GF_CAPITALS | GF_CACHE)))
        return false;
    for (const gf_use *use = symbol->uses; use != NULL && count++ < MAX_USES; use = use->next) {
        const gf_value *write = use->value;
        while (field != NULL && write < gf_block_last(write->block) && write->op != GF_IR_SET)
            write++;
        if (write->op == (field ? GF_IR_SET : GF_IR_STORE) &&
            (field == NULL || write->name == field) && write->count > (field != NULL) &&
            gf_value_plain(gf_write_value(write))->op == GF_IR_PARAMETER &&
            !(gf_name_labels(gf_function_of(write)->name) & GF_TESTING) &&
            ((labels | gf_name_labels(gf_function_of(write)->name)) & (GF_SCOPE | GF_LOCATION)))
            return true;
    }
    return false;
}

static bool reads_scope(const gf_value *value)
{
    if (value->op == GF_IR_REQUEST)
        return true;
    if (value->op == GF_IR_LOAD)
        return is_switched(value->symbol, NULL);
    if (value->op == GF_IR_GET && (gf_name_labels(value->name) & GF_SCOPE) &&
        value->operands[0]->op == GF_IR_LOAD &&
        is_switched(value->operands[0]->symbol, value->name))
        return true;
    /* A library's `current_tenant()`. */
    if (value->op == GF_IR_CALL)
        return value->function == NULL && value->count == 1 && !(value->flags & GF_ON_RECEIVER) &&
               gf_labels_have(gf_name_labels(value->name), GF_CURRENT, GF_SESSION | GF_SCOPE);
    const gf_symbol *variable =
        value->op == GF_IR_GET && !(value->flags & GF_IS_WRITTEN) ? gf_access_context(value) : NULL;
    gf_labels labels = variable ? variable->name->labels | gf_name_labels(value->name) : 0;
    return variable != NULL && !(labels & (GF_NOISE | GF_PLUMBING)) &&
           ((labels & SCOPE_WORDS) ||
            (labels & GF_ONE_WORD && variable->per_thread == GF_IR_CONTEXT_VARIABLE));
}

bool gf_value_reads_scope_nearby(const gf_value *value)
{
    return value->op != GF_IR_CALL || value->function == NULL ||
           value->function->summary.scope_depth <= NEAR_DEPTH;
}

const gf_value *gf_value_scope_read(const gf_value *value)
{
    if (value->op == GF_IR_CALL && value->function != NULL)
        return value->function->summary.scope;
    return reads_scope(value) ? value : NULL;
}

static bool reads_context(const gf_value *value)
{
    const gf_symbol *variable = value->op == GF_IR_GET ? gf_access_context(value) : NULL;
    if (variable == NULL || (variable->name->labels & (GF_NOISE | GF_PLUMBING)))
        return false;
    return variable->per_thread == GF_IR_CONTEXT_VARIABLE ||
           (gf_name_labels(value->name) & (GF_CALLER | GF_GRANT));
}

/* A constructor's result is its object. Operands mostly come first, so two passes do. */
static void mark_result(gf_function *function)
{
    for (int pass = 0; pass < 2; pass++) {
        for (gf_value *value = function->values + function->count; value-- > function->values;) {
            bool builds =
                function->is_constructor && value->op == GF_IR_SET && value->symbol != NULL;
            if (value->op != GF_IR_RETURN && !builds && !(value->flags & GF_FEEDS_RESULT))
                continue;
            for (uint32_t i = 0; i < value->count; i++)
                value->operands[i]->flags |= GF_FEEDS_RESULT;
            /* So does the test that lets an item into it. */
            const gf_block *before = value->op == GF_IR_ADD && value->block->predecessor_count == 1
                                         ? value->block->predecessors[0]
                                         : NULL;
            if (before != NULL && before->next[1] != NULL)
                before->values[before->count - 1].flags |= GF_FEEDS_RESULT;
        }
    }
}

static bool sets_context(const gf_function *function, const gf_value *read)
{
    GF_EACH_VALUE (value, function)
        if (value->op == GF_IR_SET && gf_access_context(value) == gf_access_context(read))
            return true;
    return false;
}

/* Whether the function sets the variable, itself or through a setter, before it makes the call. */
static bool prepares_context(const gf_value *call, const gf_value *read)
{
    GF_EACH_VALUE (value, gf_function_of(call))
        if (value < call && value->op == GF_IR_CALL && value->function != NULL &&
            value->function->count <= SETTER_VALUES && sets_context(value->function, read))
            return true;
    return sets_context(gf_function_of(call), read);
}

static bool is_adapter(const gf_module *module)
{
    bool imports_us = false, has_class = false;
    for (size_t i = 0; i < module->table_size; i++) {
        const gf_symbol *symbol = module->table[i];
        if (symbol != NULL && symbol->is_defined && gf_is_one_of(symbol->name->text, "gf_adapter"))
            return true;
        imports_us |= symbol && symbol->path &&
                      strncmp(symbol->path->text, "grantfence", strlen("grantfence")) == 0;
        has_class |= symbol && symbol->bases && gf_is_one_of(symbol->name->text, "Adapter");
    }
    return imports_us && has_class;
}

/* A server may read a page that it drives, but does not keep its own state in one. */
static bool runs_in_a_page(const gf_module *module)
{
    GF_EACH_FUNCTION (function, module)
        GF_EACH_VALUE (value, function)
            if (value->op == GF_IR_SET && value->operands[0]->op == GF_IR_BROWSER)
                return true;
    return false;
}

static void summarise_module(gf_project *project, gf_module *module)
{
    (void)project;
    module->is_adapter = is_adapter(module);
    module->labels |= runs_in_a_page(module) ? GF_ASIDE : 0;
    GF_EACH_FUNCTION (function, module) {
        gf_function_summary *summary = &function->summary;
        gf_function_mark_refusals(function);
        mark_result(function);
        summary->takes_request =
            (summary->role >= GF_IR_AS_ROUTE && summary->role <= GF_IR_AS_TOOL_CALL) ||
            gf_function_parameter(function, GF_SESSION | GF_REQUEST) != NULL;
    }
}

static void find_reads(gf_project *project, gf_module *module)
{
    (void)project;
    GF_EACH_FUNCTION (function, module) {
        gf_function_summary *summary = &function->summary;
        GF_EACH_VALUE (value, function) {
            if (summary->scope == NULL && (value->flags & GF_FEEDS_RESULT) && reads_scope(value))
                summary->scope = value;
            if (summary->context == NULL && reads_context(value) && !sets_context(function, value))
                summary->context = value;
            summary->takes_request |= value->op == GF_IR_REQUEST;
            summary->runs_tool |= value->op == GF_IR_CALL &&
                                  (gf_function_labels(function) & GF_AGENT_TOOL) &&
                                  gf_call_runs_tool(value);
        }
    }
}

/* Breadth first, so that each function gets the nearest read. */
static void spread_reads(const function_list *all, bool of_scope)
{
    function_list queue = {0};
    for (size_t i = 0; i < all->count; i++)
        if (of_scope ? all->items[i]->summary.scope : all->items[i]->summary.context)
            GF_PUSH(&queue, all->items[i]);
    for (size_t i = 0; i < queue.count; i++) {
        const gf_function_summary *inner = &queue.items[i]->summary;
        GF_EACH_USE (use, queue.items[i]->callers) {
            gf_function *caller = use->value->block->function;
            gf_function_summary *outer = &caller->summary;
            if (of_scope && !outer->scope && (use->value->flags & GF_FEEDS_RESULT) &&
                inner->scope_depth < MAX_DEPTH && !inner->memoizer) {
                outer->scope = inner->scope;
                outer->scope_depth = inner->scope_depth + 1;
                GF_PUSH(&queue, caller);
            } else if (!of_scope && !outer->context && inner->context_depth < MAX_DEPTH &&
                       !prepares_context(use->value, inner->context)) {
                outer->context = inner->context;
                outer->context_depth = inner->context_depth + 1;
                GF_PUSH(&queue, caller);
            }
        }
    }
    free(queue.items);
}

/* A tool that is picked by name may be any, so it may read the variable that says who is calling.
 */
static void assume_tools_read_context(const function_list *all)
{
    const gf_value *read = NULL;
    for (size_t i = 0; read == NULL && i < all->count; i++) {
        const gf_value *own = all->items[i]->summary.context;
        if (own != NULL && (gf_access_context(own)->name->labels & GF_SESSION) &&
            !gf_function_is_aside(all->items[i]))
            read = own;
    }
    for (size_t i = 0; read != NULL && i < all->count; i++) {
        gf_function_summary *summary = &all->items[i]->summary;
        if (summary->context == NULL && summary->runs_tool &&
            gf_function_of(read)->module->semantics == all->items[i]->module->semantics &&
            !sets_context(all->items[i], read))
            summary->context = read;
    }
}

static bool starts_up(const gf_function *function)
{
    const gf_function_summary *summary = &function->summary;
    if (function->outer == NULL || summary->role == GF_IR_AS_COMMAND || summary->role == GF_IR_FORK)
        return true;
    if (summary->role >= GF_IR_AS_ROUTE || summary->role == GF_IR_THREAD)
        return false;
    GF_EACH_USE (use, function->callers)
        if (!gf_function_of(use->value)->summary.at_startup)
            return false;
    if (function->callers != NULL)
        return !summary->takes_request || !(gf_name_labels(function->name) & GF_HANDLER);
    return (gf_name_labels(function->name) & GF_STARTUP) && !summary->takes_request;
}

static bool is_served(const gf_function *function)
{
    if (function->summary.takes_request ||
        (function->outer != NULL && function->outer->summary.is_served))
        return true;
    GF_EACH_USE (use, function->callers)
        if (gf_function_of(use->value)->summary.is_served)
            return true;
    return false;
}

/* These two go from callers to callees. */
static void spread_phases(const function_list *all)
{
    for (int round = 0; round < MAX_DEPTH; round++)
        for (size_t i = 0; i < all->count; i++)
            all->items[i]->summary.at_startup =
                all->items[i]->summary.at_startup || starts_up(all->items[i]);
    for (int round = 0; round < MAX_DEPTH / 2; round++) {
        for (size_t i = 0; i < all->count; i++) {
            gf_function_summary *summary = &all->items[i]->summary;
            summary->is_served =
                summary->is_served || (!summary->at_startup && is_served(all->items[i]));
        }
    }
}

void gf_project_summarise(gf_project *project)
{
    function_list all = {0};
    gf_project_each(project, summarise_module);
    gf_project_each(project, find_reads);
    for (size_t i = 0; i < project->modules.count; i++)
        GF_EACH_FUNCTION (function, project->modules.items[i])
            GF_PUSH(&all, function);
    spread_reads(&all, true);
    assume_tools_read_context(&all);
    spread_reads(&all, false);
    spread_phases(&all);
    free(all.items);
}
