/* Members, classes and calls across files. */
#include <string.h>

#include "scan/link/project.h"
#include "scan/parallel.h"

enum { MAX_NAMESAKES = 6 };

typedef struct pass {
    gf_project *project;
    void (*run)(gf_project *, gf_module *);
} pass;

static void run_pass(void *context, size_t index, size_t thread)
{
    (void)thread;
    const pass *each = context;
    each->run(each->project, each->project->modules.items[index]);
}

void gf_project_each(gf_project *project, void (*run)(gf_project *, gf_module *))
{
    gf_parallel_for(project->modules.count, project->jobs, run_pass, &(pass){project, run});
}

static gf_symbol *as_class(const gf_symbol *symbol)
{
    gf_symbol *class = gf_symbol_target(symbol);
    return class != NULL && (class->bases != NULL || class->is_module) ? class : NULL;
}

/* The class that a call makes an object of. It needs nothing but the imports. */
static gf_symbol *class_made_by(const gf_value *call)
{
    if (call->op != GF_IR_CALL || call->operands[0]->op != GF_IR_LOAD)
        return NULL;
    gf_symbol *callee = as_class(call->operands[0]->symbol);
    if (callee == NULL || !(call->flags & GF_ON_RECEIVER))
        return callee;
    return callee->is_module ? as_class(gf_symbol_member(callee, call->name)) : NULL;
}

gf_symbol *gf_value_class(const gf_value *value)
{
    if (value->op == GF_IR_CHANGED || value->op == GF_IR_PHI) {
        const gf_value *first = value->operands[0];
        return first < value && first->op != GF_IR_PHI && first->op != GF_IR_CHANGED
                   ? gf_value_class(first)
                   : NULL;
    }
    if (value->op == GF_IR_CALL)
        return class_made_by(value) ? class_made_by(value)
               : value->function    ? as_class(value->function->type)
                                    : NULL;
    if (value->op != GF_IR_PARAMETER && value->op != GF_IR_LOAD && value->op != GF_IR_GET)
        return NULL;
    const gf_symbol *symbol = gf_symbol_target(value->symbol);
    return symbol == NULL || as_class(symbol) ? as_class(symbol) : as_class(symbol->type);
}

gf_function *gf_value_function(const gf_value *value)
{
    if (value->op == GF_IR_CLOSURE)
        return value->function;
    return (value->op == GF_IR_LOAD || value->op == GF_IR_GET) && value->symbol
               ? value->symbol->function
               : NULL;
}

/* What a module stores in its own symbols says what they hold. */
static void find_types(gf_project *project, gf_module *module)
{
    GF_EACH_FUNCTION (function, module) {
        GF_EACH_VALUE (store, function) {
            gf_symbol *symbol =
                store->op == GF_IR_STORE || store->op == GF_IR_SET ? store->symbol : NULL;
            if (symbol == NULL || symbol->module != module)
                continue;
            gf_value *held = store->operands[store->count - 1];
            gf_symbol *class = held->op == GF_IR_PARAMETER ? held->symbol : class_made_by(held);
            symbol->type = class ? class : symbol->type;
            if (held->op == GF_IR_CALL && class == NULL) {
                gf_opcode op = gf_value_model(project, held);
                if (op == GF_IR_CONTEXT_VARIABLE || op == GF_IR_THREAD_LOCAL)
                    symbol->per_thread = op;
            }
        }
    }
}

static gf_function *constructor_of(gf_project *project, const gf_symbol *class)
{
    const char *name = class->module->semantics->binds_by_assigning ? "__init__" : "constructor";
    const gf_symbol *member =
        gf_symbol_member(class, gf_lexicon_intern(project->names, gf_bytes_of(name)));
    return member ? member->function : NULL;
}

/* A name of several words is unlikely to be a library's too. */
static bool is_distinct(const gf_name *name)
{
    return *name->text != '\0' && strpbrk(name->text + 1, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL;
}

static gf_function *only_method(const gf_name *name, const gf_module *module)
{
    gf_function *method = name ? name->methods : NULL;
    if (method == NULL || method->next_method != NULL ||
        method->module->semantics->binds_by_assigning != module->semantics->binds_by_assigning)
        return NULL;
    return method->module == module || is_distinct(name) ? method : NULL;
}

/* `map_put(table, key, value)` and `cache_get(key)`, from a library that has no model. */
static void guess_table_access(gf_value *call)
{
    gf_labels labels = gf_name_labels(call->name);
    uint32_t count = labels & GF_PUTS ? 3 : labels & GF_GETS ? 2 : 0;
    if (count == 0 || (call->flags & GF_ON_RECEIVER))
        return;
    if (call->count == count + 1 && call->operands[1]->op == GF_IR_LOAD &&
        call->operands[1]->symbol->is_defined) {
        call->operands++;
        call->count--;
    } else if (call->count >= count && (labels & GF_CACHE)) {
        *call->operands[0] = (gf_value){GF_IR_STORE_OUTSIDE, .line = call->line,
                                        .block = call->operands[0]->block, .name = call->name};
        call->count = count;
    } else {
        return;
    }
    call->op = count == 3 ? GF_IR_SET : GF_IR_GET;
    call->name = NULL;
}

static void link_call(gf_project *project, gf_value *call)
{
    const gf_value *callee = call->operands[0];
    const gf_symbol *made = class_made_by(call);
    if (made != NULL) {
        call->function = made->is_module ? NULL : constructor_of(project, made);
        return;
    }
    const gf_symbol *member =
        call->flags & GF_ON_RECEIVER ? gf_symbol_member(gf_value_class(callee), call->name) : NULL;
    call->function = member                         ? member->function
                     : call->flags & GF_ON_RECEIVER ? NULL
                                                    : gf_value_function(callee);
    if (call->function != NULL)
        return;
    gf_value_apply_model(project, call);
    if (call->op == GF_IR_CALL)
        guess_table_access(call);
    if (call->op == GF_IR_CALL && (call->flags & GF_ON_RECEIVER) && member == NULL &&
        gf_value_class(callee) == NULL)
        call->function = only_method(call->name, call->block->function->module);
}

static void link_member(gf_value *value)
{
    const gf_symbol *holder = gf_value_class(value->operands[0]);
    gf_symbol *member = gf_symbol_member(holder, value->name);
    if (member == NULL)
        return;
    value->symbol = member;
    if (holder->is_module && value->op != GF_IR_REMOVE) {
        value->operands += value->count - 1;
        value->count = value->op == GF_IR_SET;
        value->op = value->op == GF_IR_SET ? GF_IR_STORE : GF_IR_LOAD;
    }
}

/* Equal for values that are computed alike, whatever may have changed in between. */
static uint32_t key_of(const gf_value *value)
{
    uint64_t key = value->op;
    bool is_unique = value->op == GF_IR_PHI || value->op == GF_IR_UNKNOWN ||
                     value->op == GF_IR_PARAMETER || value->op == GF_IR_ITEM ||
                     value->op == GF_IR_CLOSURE || value->op == GF_IR_CAUGHT ||
                     (value->op == GF_IR_COLLECTION && value->count == 0);
    if (is_unique)
        key = (uint64_t)(value - value->block->function->values) << 8;
    bool is_access = value->op == GF_IR_GET && value->name != NULL;
    key = (key + (value->name && value->kinds != GF_IS_NONE ? value->name->hash : value->kinds)) *
          UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = 0; !is_unique && i < (is_access ? 1 : value->count); i++) {
        const gf_value *operand = value->operands[i];
        /* A field of an object is the same field after the object has changed. */
        while (i == 0 && value->op == GF_IR_GET && operand->op == GF_IR_CHANGED &&
               operand->operands[0] < operand)
            operand = operand->operands[0];
        key = (key ^ (operand < value ? operand->key : 0)) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return key >> 32;
}

static void link_value(gf_project *project, gf_value *value)
{
    if (value->op == GF_IR_LOAD || value->op == GF_IR_STORE)
        value->symbol = gf_symbol_target(value->symbol);
    if (value->op == GF_IR_CALL)
        link_call(project, value);
    else if (value->op == GF_IR_LOAD || value->op == GF_IR_GET)
        gf_value_apply_model(project, value);
    bool is_access = value->op == GF_IR_GET || value->op == GF_IR_SET || value->op == GF_IR_REMOVE;
    if (is_access && value->name != NULL && value->symbol == NULL)
        link_member(value);
    if (value->op == GF_IR_DECORATE || ((value->flags & GF_WAS_CALL) && value->count > 0))
        gf_value_assign_role(project, value);
    value->key = key_of(value);
}

static void link_module(gf_project *project, gf_module *module)
{
    GF_EACH_FUNCTION (function, module) {
        for (uint32_t i = 0; i < function->count; i++)
            link_value(project, &function->values[i]);
        GF_EACH_VALUE (value, function) {
            for (uint32_t i = 0; value->op != GF_IR_CHANGED && i < value->count; i++)
                value->operands[i]->flags |= GF_IS_USED;
            if (value->op < GF_IR_SET || value->op > GF_IR_REMOVE)
                continue;
            for (gf_value *object = value->operands[0];; object = object->operands[0]) {
                object->flags |= GF_IS_WRITTEN;
                if (object->op != GF_IR_GET || object->operands[0] >= object)
                    break;
            }
        }
    }
}

static void add_use(gf_project *project, gf_use **list, const gf_value *value)
{
    gf_use *use = gf_arena_alloc(&project->arena, 1, sizeof *use);
    *use = (gf_use){value, *list};
    *list = use;
}

static void list_use(gf_project *project, const gf_value *value)
{
    if (value->op == GF_IR_DECORATE && gf_value_function(value->operands[0]) != NULL) {
        add_use(project, &gf_value_function(value->operands[0])->decorations, value);
    } else if (value->op == GF_IR_CALL) {
        gf_symbol *made = class_made_by(value);
        if (value->function != NULL)
            add_use(project, &value->function->callers, value);
        else if (value->name && value->name->methods && (value->flags & GF_ON_RECEIVER))
            add_use(project, &value->name->uses, value);
        if (made != NULL)
            add_use(project, &made->uses, value);
    } else if (value->op >= GF_IR_LOAD && value->op <= GF_IR_SET && value->symbol != NULL &&
               !as_class(value->symbol)) {
        if (value->symbol->is_defined || value->symbol->holder || value->symbol->path)
            add_use(project, &value->symbol->uses, value);
    }
}

/* Backwards, so that each list is in the order of the source. */
static void list_uses(gf_project *project)
{
    for (size_t i = project->modules.count; i-- > 0;) {
        const gf_module *module = project->modules.items[i];
        for (size_t j = module->functions.count; j-- > 0;)
            for (size_t k = module->functions.items[j]->count; k-- > 0;)
                list_use(project, &module->functions.items[j]->values[k]);
    }
}

void gf_project_link(gf_project *project)
{
    gf_project_import(project);
    for (size_t i = 0; i < project->modules.count; i++) {
        GF_EACH_FUNCTION (function, project->modules.items[i]) {
            if (function->class != NULL && function->name != NULL) {
                function->next_method = function->name->methods;
                function->name->methods = function;
            }
        }
    }
    gf_project_each(project, find_types);
    gf_project_each(project, link_module);
    list_uses(project);
}

bool gf_function_is_distinct(const gf_function *function)
{
    size_t count = 0;
    for (const gf_function *each = function->name->methods; each != NULL; each = each->next_method)
        if (++count > MAX_NAMESAKES)
            return false;
    return is_distinct(function->name) || count == 1;
}

const gf_use *gf_function_namesakes(const gf_function *function)
{
    bool is_method = function->class != NULL && function->name != NULL && !function->is_constructor;
    return is_method && gf_function_is_distinct(function) ? function->name->uses : NULL;
}
