#include "scan/analysis/value.h"

#include <string.h>

enum { MAX_DEPTH = 6, MAX_CHAIN = 64 };

const gf_value *gf_value_plain(const gf_value *value)
{
    while ((value->op == GF_IR_COPY || value->op == GF_IR_KEYWORD || value->op == GF_IR_STRING) &&
           value->count > 0 && value->operands[0] < value)
        value = value->operands[0];
    return value;
}

bool gf_value_same(const gf_value *left, const gf_value *right)
{
    return gf_value_plain(left)->key == gf_value_plain(right)->key;
}

const gf_value *gf_value_base(const gf_value *value)
{
    while ((value->op == GF_IR_GET || value->op == GF_IR_CHANGED) && value->operands[0] < value)
        value = value->operands[0];
    return value;
}

bool gf_value_is_self(const gf_value *value)
{
    if (value->op == GF_IR_LOAD)
        return value->symbol->is_self;
    return value->op == GF_IR_PARAMETER && gf_function_of(value)->has_self &&
           gf_value_index(value) == 0;
}

bool gf_value_is_text(const gf_value *value)
{
    return value->op == GF_IR_CONSTANT && (value->flags & GF_IS_TEXT);
}

bool gf_value_is_fixed(const gf_value *value)
{
    bool is_named = value->op == GF_IR_LOAD || (value->op == GF_IR_GET && value->count == 1);
    return value->op == GF_IR_CONSTANT || (is_named && (gf_name_labels(value->name) & GF_CAPITALS));
}

bool gf_value_is_write(const gf_value *value)
{
    return value->op == GF_IR_STORE || (value->op >= GF_IR_SET && value->op <= GF_IR_MERGE);
}

const gf_value *gf_write_value(const gf_value *write)
{
    if (write->op == GF_IR_STORE)
        return write->operands[0];
    return write->count < 2 ? NULL
                            : write->operands[write->op == GF_IR_SET && write->count > 2 ? 2 : 1];
}

const gf_value *gf_access_key(const gf_value *access)
{
    bool has_key =
        access->op == GF_IR_SET
            ? access->count > 2
            : (access->op == GF_IR_GET || access->op == GF_IR_REMOVE) && access->count > 1;
    return has_key ? access->operands[1] : NULL;
}

const gf_value *gf_call_argument(const gf_value *call, const gf_value *parameter)
{
    const gf_function *callee = gf_function_of(parameter);
    size_t index = gf_value_index(parameter) + !callee->has_self;
    if (index == 0)
        return callee->is_constructor ? NULL : call->operands[0];
    for (uint32_t i = 1; i < call->count; i++)
        if (call->operands[i]->op == GF_IR_KEYWORD && call->operands[i]->name == parameter->name)
            return call->operands[i];
    return index < call->count && call->operands[index]->op != GF_IR_KEYWORD ? call->operands[index]
                                                                             : NULL;
}

const gf_symbol *gf_access_context(const gf_value *access)
{
    if (access->op != GF_IR_GET && access->op != GF_IR_SET && access->op != GF_IR_REMOVE)
        return NULL;
    const gf_value *object = access->operands[0];
    const gf_symbol *symbol =
        object->op == GF_IR_LOAD || object->op == GF_IR_GET ? object->symbol : NULL;
    if (symbol == NULL || symbol->per_thread == 0)
        return NULL;
    return symbol->per_thread == GF_IR_THREAD_LOCAL || (access->flags & GF_WAS_CALL) ? symbol
                                                                                     : NULL;
}

static gf_labels labels_within(const gf_value *value, int depth)
{
    gf_labels own = gf_name_labels(value->bound);
    if (depth == 0)
        return own;
    switch (value->op) {
    case GF_IR_PHI:
        for (uint32_t i = 0; i < value->count && i < 3; i++)
            if (value->operands[i] < value && value->operands[i]->op != GF_IR_CONSTANT)
                own |= labels_within(value->operands[i], depth / 2);
        return own;
    case GF_IR_SPLIT:
        return own | GF_PLURAL | labels_within(value->operands[0], depth - 1);
    case GF_IR_COPY:
    case GF_IR_CHANGED:
    case GF_IR_STRING:
    case GF_IR_REWRITE:
    case GF_IR_PATH:
    case GF_IR_JOIN:
        return own | (value->count ? labels_within(value->operands[0], depth - 1) : 0);
    case GF_IR_KEYWORD:
        return gf_name_labels(value->name) | labels_within(value->operands[0], depth - 1);
    case GF_IR_GET:
        if (value->name != NULL)
            return own | value->name->labels;
        __attribute__((fallthrough));
    case GF_IR_ITEM:
        return own | (labels_within(value->operands[0], depth - 1) & ~(GF_PLURAL | GF_CAPITALS));
    case GF_IR_PARAMETER:
        /* A library's session is a handle on a database or a service. */
        if (value->symbol != NULL && value->symbol->path != NULL && value->symbol->target == NULL &&
            strstr(value->symbol->path->text, "Session") != NULL)
            return GF_PLUMBING;
        /* Its type only says what it stands for. */
        if ((own & GF_CLIENT) && gf_function_of(value)->module->semantics->errors_are_values)
            own |= GF_REQUEST;
        return gf_name_labels(value->name) |
               (own & (GF_CALLER | GF_REQUEST | GF_PLUMBING | GF_ASK | GF_CONFIG));
    default:
        return own | gf_name_labels(value->name);
    }
}

gf_labels gf_value_labels(const gf_value *value)
{
    return value ? labels_within(value, MAX_DEPTH) : 0;
}

gf_labels gf_function_labels(const gf_function *function)
{
    while (function->name == NULL && function->outer != NULL)
        function = function->outer;
    return gf_name_labels(function->name);
}

const gf_symbol *gf_function_class(const gf_function *function)
{
    while (function != NULL && function->class == NULL)
        function = function->outer;
    return function ? function->class : NULL;
}

const gf_value *gf_function_parameter(const gf_function *function, gf_labels labels)
{
    for (uint32_t i = function->has_self; i < function->parameter_count; i++) {
        gf_labels own = gf_value_labels(&function->values[i]);
        if ((own & labels) && !(own & (GF_PLUMBING | GF_ASK)) &&
            !gf_labels_have(own, GF_PLURAL, GF_SCOPE | GF_TOOL))
            return &function->values[i];
    }
    return NULL;
}

static void spell(const gf_value *value, gf_text *text, int depth)
{
    bool is_named =
        value->op == GF_IR_PARAMETER || value->op == GF_IR_LOAD || value->op == GF_IR_STORE;
    const gf_value *key = gf_access_key(value);
    if (depth == MAX_CHAIN) {
        gf_text_add(text, "(...)");
    } else if (value->bound != NULL && !is_named &&
               (depth > 0 || (value->op != GF_IR_CALL && value->op != GF_IR_SET))) {
        gf_text_add(text, value->bound->text);
    } else if (gf_value_is_text(value)) {
        gf_text_printf(text, "\"%s\"", gf_name_text(value->name));
    } else if (value->op == GF_IR_CALL) {
        spell(value->operands[0], text, depth + 1);
        if (value->flags & GF_ON_RECEIVER)
            gf_text_printf(text, "%s%s", value->flags & GF_BY_ARROW ? "->" : ".",
                           gf_name_text(value->name));
        gf_text_add(text, "()");
    } else if (key != NULL) {
        spell(value->operands[0], text, depth + 1);
        gf_text_add(text, "[");
        spell(key, text, depth + 1);
        gf_text_add(text, "]");
    } else if (value->op == GF_IR_GET || value->op == GF_IR_SET ||
               (value->op == GF_IR_ENVIRONMENT && value->count > 0)) {
        spell(value->operands[0], text, depth + 1);
        if (value->name != NULL)
            gf_text_printf(text, "%s%s", value->flags & GF_BY_ARROW ? "->" : ".",
                           value->name->text);
    } else if (value->count > 0 && !is_named && value->op != GF_IR_CLOSURE &&
               value->operands[0] < value) {
        spell(value->operands[0], text, depth + 1);
    } else {
        gf_text_add(text, value->name                      ? value->name->text
                          : value->op == GF_IR_ENVIRONMENT ? "the environment"
                          : value->op == GF_IR_PROCESS     ? "the process"
                                                           : "(...)");
    }
}

void gf_value_spell(const gf_value *value, gf_text *text)
{
    spell(value, text, 0);
}
