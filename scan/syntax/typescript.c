/* The front end for TypeScript and JavaScript. An import's path is "specifier:name", and an export
 * under another name is an assignment to that name. */
#include "scan/syntax/lower.h"

const TSLanguage *tree_sitter_typescript(void);
const TSLanguage *tree_sitter_tsx(void);

static gf_node *node_at(const gf_lowering *lowering, size_t index)
{
    return &lowering->nodes.items[index];
}

static gf_bytes field_text(const gf_lowering *lowering, TSNode node, const char *field)
{
    return gf_lower_text(lowering, gf_lower_field(node, field));
}

static void lower_identifier(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    gf_kind parent = node_at(lowering, spot.parent)->kind;
    bool defines = parent == GF_FUNCTION || parent == GF_LAMBDA;
    if ((defines || parent == GF_CLASS || parent == GF_PARAMETER) && spot.role == GF_AS_TARGET)
        gf_lower_label(lowering, spot, kind);
    else
        gf_lower_leaf(lowering, spot, defines && spot.role == GF_AS_ARGUMENT ? GF_PARAMETER : kind);
}

static void lower_property(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    gf_kind parent = node_at(lowering, spot.parent)->kind;
    if (parent == GF_FIELD || parent == GF_FUNCTION)
        gf_lower_label(lowering, spot, kind);
    else
        gf_lower_leaf(lowering, spot, parent == GF_PAIR ? GF_STRING : GF_NAME);
}

/* `{a}` is `{"a": a}`, and so is the pattern `{a = 1}`. */
static void lower_shorthand(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode node = gf_lower_here(lowering);
    gf_bytes name =
        gf_lower_text(lowering, ts_node_child_count(node) ? ts_node_child(node, 0) : node);
    uint32_t index = gf_lower_add(lowering, spot, kind, (gf_bytes){0});
    gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_TARGET}, GF_STRING, name);
    gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_VALUE}, GF_NAME, name);
}

/* `value as Type` and `<Type>value` stand for the value. */
static void lower_cast(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    bool prefixed = gf_lower_is(gf_lower_here(lowering), "type_assertion");
    if (!(prefixed ? ts_tree_cursor_goto_last_child
                   : ts_tree_cursor_goto_first_child)(&lowering->cursor))
        return;
    gf_lower_any(lowering, spot);
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

/* A type is reduced to the name that it starts with. */
static void lower_type(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode type = gf_lower_here(lowering);
    while (gf_lower_is(type, "type_annotation union_type generic_type"))
        type = ts_node_named_child(type, 0);
    if (gf_lower_is(type, "type_identifier"))
        gf_lower_add(lowering, (gf_tree_spot){spot.parent, GF_AS_TYPE}, kind,
                     gf_lower_text(lowering, type));
}

static bool has_child(TSNode node, const char *types)
{
    /* Modifiers come first. */
    for (uint32_t i = 0; i < ts_node_child_count(node) && i < 3; i++)
        if (gf_lower_is(ts_node_child(node, i), types))
            return true;
    return false;
}

/* A parameter, method or field, with what its modifiers say. */
static void lower_member(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode node = gf_lower_here(lowering);
    size_t index = lowering->nodes.count;
    gf_lower_node(lowering, spot, kind);
    node_at(lowering, index)->flags = has_child(node, "static") ? GF_STATIC : GF_METHOD;
    if (kind == GF_PARAMETER)
        node_at(lowering, index)->flags =
            has_child(node, "accessibility_modifier readonly") ? GF_PROPERTY : 0;
}

static void lower_unary(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode sign = ts_node_child(gf_lower_here(lowering), 0);
    if (gf_lower_is(sign, "void"))
        gf_lower_children(lowering, spot);
    else
        gf_lower_node(lowering, spot, gf_lower_is(sign, "delete") ? GF_DELETE : kind);
}

static void lower_switch(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    size_t index = lowering->nodes.count;
    gf_lower_node(lowering, spot, kind);
    gf_lower_cast(lowering, index, (gf_role[]){GF_AS_TEST}, 1);
}

static void lower_heritage(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_lower_children(lowering, (gf_tree_spot){spot.parent, GF_AS_ARGUMENT});
}

static void add_import(gf_lowering *lowering, gf_tree_spot spot, gf_bytes bound, TSNode source,
                       gf_bytes name)
{
    gf_bytes specifier = gf_lower_text(lowering, ts_node_named_child(source, 0));
    gf_text path = {0};
    gf_text_printf(&path, "%.*s:%.*s", (int)specifier.size, specifier.data, (int)name.size,
                   name.data);
    uint32_t index = gf_lower_add(lowering, spot, GF_IMPORT, bound);
    gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_VALUE}, GF_STRING, gf_text_bytes(&path));
    gf_text_clear(&path);
}

static void add_imports(gf_lowering *lowering, gf_tree_spot spot, TSNode node, TSNode source)
{
    gf_bytes text = gf_lower_text(lowering, node);
    if (gf_lower_is(node, "import_specifier export_specifier")) {
        gf_bytes name = field_text(lowering, node, "name"),
                 alias = field_text(lowering, node, "alias");
        add_import(lowering, spot, alias.size ? alias : name, source, name);
    } else if (gf_lower_is(node, "namespace_import namespace_export")) {
        add_import(lowering, spot, gf_lower_text(lowering, ts_node_named_child(node, 0)), source,
                   gf_bytes_of(""));
    } else if (gf_lower_is(node, "identifier *")) {
        add_import(lowering, spot, text, source, gf_bytes_of(*text.data == '*' ? "" : "default"));
    } else if (!gf_lower_is(node, "string import_attribute")) {
        TSTreeCursor cursor = ts_tree_cursor_new(node);
        for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
             more = ts_tree_cursor_goto_next_sibling(&cursor))
            if (!gf_lower_is(ts_tree_cursor_current_node(&cursor), "ERROR"))
                add_imports(lowering, spot, ts_tree_cursor_current_node(&cursor), source);
        ts_tree_cursor_delete(&cursor);
    }
}

static void lower_import(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    TSNode node = gf_lower_here(lowering), source = gf_lower_field(node, "source");
    if (!ts_node_is_null(source)) {
        add_imports(lowering, spot, node, source);
    } else if (ts_node_is_null(gf_lower_field(node, "value"))) {
        gf_lower_children(lowering, spot);
    } else {
        uint32_t index = gf_lower_add(lowering, spot, GF_ASSIGN, (gf_bytes){0});
        gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_TARGET}, GF_NAME,
                     gf_bytes_of("default"));
        gf_lower_children(lowering, (gf_tree_spot){index, GF_AS_VALUE});
    }
}

/* `const a = require("m")` and `const {a} = await import("m")` are imports. */
static void lower_declarator(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode node = gf_lower_here(lowering), name = gf_lower_field(node, "name");
    TSNode call = gf_lower_field(node, "value"), source = {0};
    if (gf_lower_is(call, "await_expression"))
        call = ts_node_named_child(call, 0);
    if (gf_lower_is(call, "call_expression")) {
        gf_bytes callee = field_text(lowering, call, "function");
        if (gf_bytes_equal(callee, gf_bytes_of("require")) ||
            gf_bytes_equal(callee, gf_bytes_of("import")))
            source = ts_node_named_child(gf_lower_field(call, "arguments"), 0);
    }
    if (!gf_lower_is(source, "string") || ts_node_is_null(name)) {
        gf_lower_node(lowering, spot, kind);
    } else if (gf_lower_is(name, "identifier")) {
        add_import(lowering, spot, gf_lower_text(lowering, name), source, gf_bytes_of(""));
    } else {
        for (uint32_t i = 0; i < ts_node_named_child_count(name); i++) {
            TSNode part = ts_node_named_child(name, i);
            bool renamed = gf_lower_is(part, "pair_pattern");
            gf_bytes text = gf_lower_text(lowering, part);
            add_import(lowering, spot, renamed ? field_text(lowering, part, "value") : text, source,
                       renamed ? field_text(lowering, part, "key") : text);
        }
    }
}

static const gf_symbol_row symbols[] = {
    {"identifier type_identifier this super", GF_NAME, lower_identifier},
    {"property_identifier private_property_identifier", GF_NAME, lower_property},
    {"shorthand_property_identifier shorthand_property_identifier_pattern "
     "object_assignment_pattern",
     GF_PAIR, lower_shorthand},
    {"member_expression", GF_FIELD, NULL},
    {"subscript_expression", GF_INDEX, gf_lower_index},
    {"call_expression new_expression", GF_CALL, NULL},
    {"string template_string", GF_STRING, NULL},
    {"string_fragment escape_sequence", GF_OTHER, gf_lower_content},
    {"number", GF_NUMBER, gf_lower_leaf},
    {"true", GF_TRUE, gf_lower_leaf},
    {"false", GF_FALSE, gf_lower_leaf},
    {"null undefined", GF_NONE, gf_lower_leaf},
    {"array object array_pattern object_pattern", GF_COLLECTION, NULL},
    {"pair pair_pattern", GF_PAIR, gf_lower_pair},
    {"spread_element rest_pattern", GF_SPREAD, NULL},
    {"binary_expression update_expression", GF_OPERATION, NULL},
    {"unary_expression", GF_OPERATION, lower_unary},
    {"ternary_expression", GF_CHOICE, NULL},
    {"as_expression satisfies_expression non_null_expression type_assertion", GF_OTHER, lower_cast},
    {"sequence_expression regex import meta_property jsx_element jsx_self_closing_element",
     GF_OTHER, NULL},
    {"assignment_expression augmented_assignment_expression assignment_pattern", GF_ASSIGN, NULL},
    {"variable_declarator", GF_ASSIGN, lower_declarator},
    {"public_field_definition", GF_ASSIGN, lower_member},
    {"lexical_declaration variable_declaration", GF_DECLARE, NULL},
    {"statement_block class_body switch_body", GF_BLOCK, NULL},
    {"if_statement", GF_IF, NULL},
    {"for_statement for_in_statement while_statement do_statement", GF_LOOP, NULL},
    {"try_statement", GF_TRY, NULL},
    {"catch_clause", GF_CATCH, NULL},
    {"switch_statement", GF_SWITCH, lower_switch},
    {"switch_case switch_default", GF_CASE, NULL},
    {"return_statement", GF_RETURN, NULL},
    {"throw_statement", GF_RAISE, NULL},
    {"yield_expression", GF_YIELD, NULL},
    {"await_expression", GF_AWAIT, NULL},
    {"break_statement", GF_BREAK, gf_lower_leaf},
    {"continue_statement", GF_CONTINUE, gf_lower_leaf},
    {"import_statement export_statement", GF_IMPORT, lower_import},
    {"class_declaration abstract_class_declaration class", GF_CLASS, NULL},
    {"extends_clause", GF_OTHER, lower_heritage},
    {"function_declaration generator_function_declaration", GF_FUNCTION, NULL},
    {"method_definition", GF_FUNCTION, lower_member},
    {"arrow_function function_expression generator_function", GF_LAMBDA, NULL},
    {"required_parameter optional_parameter", GF_PARAMETER, lower_member},
    {"type_annotation", GF_NAME, lower_type},
    {"comment", GF_OTHER, gf_lower_comment},
    {"type_alias_declaration interface_declaration enum_declaration ambient_declaration "
     "function_signature method_signature abstract_method_signature index_signature "
     "type_arguments type_parameters implements_clause type_predicate_annotation "
     "asserts_annotation export_clause decorator jsx_closing_element",
     GF_OTHER, gf_lower_nothing},
    {0},
};

static const gf_field_row fields[] = {
    {"condition", GF_AS_TEST},
    {"body consequence", GF_AS_BODY},
    {"alternative", GF_AS_ELSE},
    {"finalizer", GF_AS_FINALLY},
    {"left name pattern", GF_AS_TARGET},
    {"right value", GF_AS_VALUE},
    {"initializer", GF_AS_START},
    {"increment", GF_AS_STEP},
    {"function constructor", GF_AS_CALLEE},
    {"arguments parameters parameter", GF_AS_ARGUMENT},
    {"object", GF_AS_OBJECT},
    {0},
};

const gf_grammar *gf_typescript_grammar(void)
{
    static const gf_grammar grammar = {tree_sitter_typescript, symbols, fields};
    return &grammar;
}

const gf_grammar *gf_tsx_grammar(void)
{
    static const gf_grammar grammar = {tree_sitter_tsx, symbols, fields};
    return &grammar;
}
