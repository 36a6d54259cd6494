/* The C front end. It reads every branch of the preprocessor's conditions and expands no macro. */
#include "scan/syntax/lower.h"

const TSLanguage *tree_sitter_c(void);

static void lower_identifier(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    const gf_node *parent = &lowering->nodes.items[spot.parent];
    bool declares = parent->kind == GF_FUNCTION || parent->kind == GF_PARAMETER;
    if (declares && spot.role == GF_AS_TARGET)
        gf_lower_label(lowering, spot, kind);
    else
        gf_lower_leaf(lowering, spot, kind);
}

/* Of `*name[size]` only the name is wanted. */
static void lower_declarator(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    if (!ts_tree_cursor_goto_first_child(&lowering->cursor))
        return;
    do {
        gf_role role = gf_lower_role(lowering);
        if (role == GF_AS_TARGET)
            gf_lower_any(lowering, spot);
        else if (role == GF_AS_ARGUMENT && lowering->nodes.items[spot.parent].kind == GF_FUNCTION)
            gf_lower_any(lowering, (gf_tree_spot){spot.parent, role});
    } while (ts_tree_cursor_goto_next_sibling(&lowering->cursor));
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

/* A type is reduced to its name, as a string. */
static void lower_tagged_type(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode name = gf_lower_field(gf_lower_here(lowering), "name");
    if (spot.role == GF_AS_TYPE)
        gf_lower_add(lowering, spot, kind, gf_lower_text(lowering, name));
}

static void lower_storage(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_bytes word = gf_lower_text(lowering, gf_lower_here(lowering));
    lowering->nodes.items[spot.parent].flags |= gf_bytes_contain(word, "static")   ? GF_STATIC
                                                : gf_bytes_contain(word, "extern") ? GF_EXTERN
                                                : gf_bytes_contain(word, "hread")  ? GF_PER_THREAD
                                                                                   : 0;
}

static void lower_field(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    uint32_t index = gf_lower_add(lowering, spot, kind, (gf_bytes){0});
    TSNode arrow = ts_node_child(gf_lower_here(lowering), 1);
    if (gf_bytes_equal(gf_lower_text(lowering, arrow), gf_bytes_of("->")))
        lowering->nodes.items[index].flags |= GF_ARROW;
    gf_lower_children(lowering, (gf_tree_spot){index, GF_AS_OBJECT});
}

/* A cast stands for its operand. */
static void lower_cast(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    if (!ts_tree_cursor_goto_last_child(&lowering->cursor))
        return;
    gf_lower_any(lowering, spot);
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

/* `*p` is `p[0]`, and `&x` an operator with one operand. */
static void lower_pointer(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    size_t index = lowering->nodes.count;
    if (*gf_lower_text(lowering, gf_lower_here(lowering)).data == '&') {
        gf_lower_node(lowering, spot, kind);
        return;
    }
    gf_lower_index(lowering, spot, GF_INDEX);
    gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_ARGUMENT}, GF_NUMBER, gf_bytes_of("0"));
}

static void lower_sizeof(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    gf_lower_add(lowering, spot, kind, gf_bytes_of("sizeof"));
}

/* What lies under `#if` belongs to the enclosing block. */
static void lower_conditional(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    if (!ts_tree_cursor_goto_first_child(&lowering->cursor))
        return;
    do {
        const char *field = ts_tree_cursor_current_field_name(&lowering->cursor);
        if (field == NULL || !gf_is_one_of(field, "condition name"))
            gf_lower_any(lowering, spot);
    } while (ts_tree_cursor_goto_next_sibling(&lowering->cursor));
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

static const gf_symbol_row symbols[] = {
    {"identifier", GF_NAME, lower_identifier},
    {"field_identifier statement_identifier", GF_OTHER, gf_lower_label},
    {"field_expression", GF_FIELD, lower_field},
    {"subscript_expression", GF_INDEX, gf_lower_index},
    {"pointer_expression", GF_OPERATION, lower_pointer},
    {"call_expression", GF_CALL, NULL},
    {"string_literal char_literal", GF_STRING, NULL},
    {"string_content character escape_sequence", GF_OTHER, gf_lower_content},
    {"number_literal", GF_NUMBER, gf_lower_leaf},
    {"sizeof_expression", GF_NUMBER, lower_sizeof},
    {"true", GF_TRUE, gf_lower_leaf},
    {"false", GF_FALSE, gf_lower_leaf},
    {"null", GF_NONE, gf_lower_leaf},
    {"initializer_list", GF_COLLECTION, NULL},
    {"initializer_pair", GF_KEYWORD, NULL},
    {"binary_expression unary_expression update_expression", GF_OPERATION, NULL},
    {"conditional_expression", GF_CHOICE, NULL},
    {"cast_expression compound_literal_expression", GF_OTHER, lower_cast},
    {"concatenated_string comma_expression", GF_OTHER, NULL},
    {"assignment_expression init_declarator", GF_ASSIGN, NULL},
    {"compound_statement", GF_BLOCK, NULL},
    {"if_statement", GF_IF, NULL},
    {"for_statement while_statement do_statement", GF_LOOP, NULL},
    {"switch_statement", GF_SWITCH, NULL},
    {"case_statement", GF_CASE, NULL},
    {"labeled_statement", GF_ANCHOR, NULL},
    {"return_statement", GF_RETURN, NULL},
    {"goto_statement", GF_GOTO, NULL},
    {"break_statement", GF_BREAK, NULL},
    {"continue_statement", GF_CONTINUE, NULL},
    {"function_definition", GF_FUNCTION, NULL},
    {"parameter_declaration", GF_PARAMETER, NULL},
    {"declaration", GF_DECLARE, NULL},
    {"pointer_declarator array_declarator function_declarator", GF_OTHER, lower_declarator},
    {"storage_class_specifier", GF_OTHER, lower_storage},
    {"primitive_type type_identifier sized_type_specifier", GF_STRING, gf_lower_leaf},
    {"struct_specifier union_specifier enum_specifier", GF_STRING, lower_tagged_type},
    {"preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else", GF_OTHER,
     lower_conditional},
    {"comment", GF_OTHER, gf_lower_comment},
    {"preproc_def preproc_function_def preproc_include preproc_call type_definition "
     "attribute_specifier attribute_declaration abstract_function_declarator gnu_asm_expression",
     GF_OTHER, gf_lower_nothing},
    {0},
};

static const gf_field_row fields[] = {
    {"condition", GF_AS_TEST},
    {"body consequence", GF_AS_BODY},
    {"alternative", GF_AS_ELSE},
    {"left declarator", GF_AS_TARGET},
    {"right value", GF_AS_VALUE},
    {"initializer", GF_AS_START},
    {"update", GF_AS_STEP},
    {"type", GF_AS_TYPE},
    {"function", GF_AS_CALLEE},
    {"arguments parameters", GF_AS_ARGUMENT},
    {0},
};

const gf_grammar *gf_c_grammar(void)
{
    static const gf_grammar grammar = {tree_sitter_c, symbols, fields};
    return &grammar;
}
