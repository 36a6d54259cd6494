/* The Python front end. */
#include <string.h>

#include "scan/syntax/lower.h"

const TSLanguage *tree_sitter_python(void);

static void lower_identifier(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    const gf_node *parent = &lowering->nodes.items[spot.parent];
    bool defines = parent->kind == GF_FUNCTION || parent->kind == GF_LAMBDA;
    bool labelled = defines || parent->kind == GF_CLASS || parent->kind == GF_FIELD ||
                    parent->kind == GF_KEYWORD || parent->kind == GF_PARAMETER;
    if (labelled && spot.role == GF_AS_PART)
        gf_lower_label(lowering, spot, kind);
    else
        gf_lower_leaf(lowering, spot, defines && spot.role == GF_AS_ARGUMENT ? GF_PARAMETER : kind);
}

static void lower_choice(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    size_t index = lowering->nodes.count;
    gf_lower_node(lowering, spot, kind);
    gf_lower_cast(lowering, index, (gf_role[]){GF_AS_BODY, GF_AS_TEST, GF_AS_ELSE}, 3);
}

static void lower_as(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    size_t index = lowering->nodes.count;
    gf_lower_node(lowering, spot, kind);
    gf_lower_cast(lowering, index, (gf_role[]){GF_AS_VALUE, GF_AS_TARGET}, 2);
}

/* The grammar makes `elif` and `else` siblings; here each hangs from the test before it. */
static void lower_if(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    uint32_t last = gf_lower_add(lowering, spot, kind, (gf_bytes){0});
    unsigned depth = lowering->depth;
    if (!ts_tree_cursor_goto_first_child(&lowering->cursor))
        return;
    do {
        gf_role role = gf_lower_role(lowering);
        size_t index = lowering->nodes.count;
        gf_lower_any(lowering, (gf_tree_spot){last, role});
        if (index < lowering->nodes.count && gf_lower_is(gf_lower_here(lowering), "elif_clause")) {
            last = index;
            lowering->depth++;
        }
    } while (ts_tree_cursor_goto_next_sibling(&lowering->cursor));
    ts_tree_cursor_goto_parent(&lowering->cursor);
    lowering->depth = depth;
}

static void lower_block(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    gf_lower_node(lowering, (gf_tree_spot){spot.parent, spot.role ? spot.role : GF_AS_BODY}, kind);
}

static void lower_else(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_lower_children(lowering, (gf_tree_spot){spot.parent, GF_AS_ELSE});
}

static void lower_finally(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_lower_children(lowering, (gf_tree_spot){spot.parent, GF_AS_FINALLY});
}

static void lower_filter(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_lower_children(lowering, (gf_tree_spot){spot.parent, GF_AS_TEST});
}

/* The decorators become children of what they decorate. */
static void lower_decorated(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    TSNode definition = gf_lower_field(gf_lower_here(lowering), "definition");
    if (ts_node_is_null(definition) || !ts_tree_cursor_goto_first_child(&lowering->cursor))
        return;
    uint32_t index =
        gf_lower_add(lowering, spot, gf_lower_is(definition, "class_definition") ? GF_CLASS : kind,
                     (gf_bytes){0});
    lowering->nodes.items[index].line = ts_node_start_point(definition).row + 1;
    do {
        if (ts_node_eq(gf_lower_here(lowering), definition))
            gf_lower_children(lowering, (gf_tree_spot){index, GF_AS_PART});
        else
            gf_lower_any(lowering, (gf_tree_spot){index, GF_AS_DECORATOR});
    } while (ts_tree_cursor_goto_next_sibling(&lowering->cursor));
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

/* A string that stands alone is documentation. */
static void lower_string(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    gf_kind parent = lowering->nodes.items[spot.parent].kind;
    if (parent != GF_BLOCK && parent != GF_MODULE)
        gf_lower_node(lowering, spot, kind);
}

static void lower_outer(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    uint32_t index = gf_lower_add(
        lowering, spot, kind, gf_lower_text(lowering, ts_node_child(gf_lower_here(lowering), 0)));
    gf_lower_children(lowering, (gf_tree_spot){index, GF_AS_PART});
}

static void add_import(gf_lowering *lowering, gf_tree_spot spot, gf_bytes module, TSNode item)
{
    bool aliased = gf_lower_is(item, "aliased_import");
    gf_bytes name = gf_lower_text(lowering, aliased ? gf_lower_field(item, "name") : item);
    /* `import a.b` binds `a`. */
    if (!aliased && module.size == 0)
        name = gf_lower_text(lowering, ts_node_child(item, 0));
    gf_text path = {0};
    gf_text_append(&path, module.data, module.size);
    if (module.size > 0 && module.data[module.size - 1] != '.')
        gf_text_add(&path, ".");
    gf_text_append(&path, name.data, name.size);
    uint32_t index =
        gf_lower_add(lowering, spot, GF_IMPORT,
                     aliased ? gf_lower_text(lowering, gf_lower_field(item, "alias")) : name);
    gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_VALUE}, GF_STRING, gf_text_bytes(&path));
    gf_text_clear(&path);
}

static void lower_import(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_bytes module =
        gf_lower_text(lowering, gf_lower_field(gf_lower_here(lowering), "module_name"));
    if (!ts_tree_cursor_goto_first_child(&lowering->cursor))
        return;
    do {
        const char *field = ts_tree_cursor_current_field_name(&lowering->cursor);
        if (field != NULL && strcmp(field, "name") == 0)
            add_import(lowering, spot, module, gf_lower_here(lowering));
        else if (gf_lower_is(gf_lower_here(lowering), "comment"))
            gf_lower_any(lowering, spot);
    } while (ts_tree_cursor_goto_next_sibling(&lowering->cursor));
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

static const gf_symbol_row symbols[] = {
    {"identifier", GF_NAME, lower_identifier},
    {"attribute", GF_FIELD, NULL},
    {"subscript", GF_INDEX, gf_lower_index},
    {"call", GF_CALL, NULL},
    {"keyword_argument", GF_KEYWORD, NULL},
    {"string", GF_STRING, lower_string},
    {"string_content", GF_OTHER, gf_lower_content},
    {"integer float", GF_NUMBER, gf_lower_leaf},
    {"true", GF_TRUE, gf_lower_leaf},
    {"false", GF_FALSE, gf_lower_leaf},
    {"none", GF_NONE, gf_lower_leaf},
    {"list set dictionary pattern_list tuple_pattern list_pattern tuple expression_list",
     GF_COLLECTION, NULL},
    {"list_splat dictionary_splat", GF_SPREAD, NULL},
    {"concatenated_string", GF_STRING, NULL},
    {"pair", GF_PAIR, gf_lower_pair},
    {"list_comprehension set_comprehension dictionary_comprehension generator_expression",
     GF_COMPREHENSION, NULL},
    {"if_clause", GF_OTHER, lower_filter},
    {"not_operator boolean_operator binary_operator comparison_operator unary_operator",
     GF_OPERATION, NULL},
    {"conditional_expression", GF_CHOICE, lower_choice},
    {"slice generic_type union_type member_type case_pattern", GF_OTHER, NULL},
    {"assignment augmented_assignment", GF_ASSIGN, NULL},
    {"named_expression", GF_ASSIGN, gf_lower_pair},
    {"as_pattern", GF_ASSIGN, lower_as},
    {"block", GF_BLOCK, lower_block},
    {"if_statement", GF_IF, lower_if},
    {"elif_clause", GF_IF, NULL},
    {"else_clause", GF_OTHER, lower_else},
    {"for_statement while_statement for_in_clause", GF_LOOP, NULL},
    {"try_statement", GF_TRY, NULL},
    {"except_clause", GF_CATCH, NULL},
    {"finally_clause", GF_OTHER, lower_finally},
    {"with_statement", GF_WITH, NULL},
    {"match_statement", GF_SWITCH, NULL},
    {"case_clause", GF_CASE, NULL},
    {"return_statement", GF_RETURN, NULL},
    {"raise_statement", GF_RAISE, NULL},
    {"yield", GF_YIELD, NULL},
    {"await", GF_AWAIT, NULL},
    {"assert_statement", GF_ASSERT, NULL},
    {"break_statement", GF_BREAK, NULL},
    {"continue_statement", GF_CONTINUE, NULL},
    {"delete_statement", GF_DELETE, NULL},
    {"global_statement nonlocal_statement", GF_OUTER, lower_outer},
    {"import_statement import_from_statement", GF_IMPORT, lower_import},
    {"class_definition", GF_CLASS, NULL},
    {"function_definition", GF_FUNCTION, NULL},
    {"decorated_definition", GF_FUNCTION, lower_decorated},
    {"lambda", GF_LAMBDA, NULL},
    {"default_parameter typed_parameter typed_default_parameter", GF_PARAMETER, NULL},
    {"comment", GF_OTHER, gf_lower_comment},
    {"future_import_statement type_alias_statement format_specifier", GF_OTHER, gf_lower_nothing},
    {0},
};

static const gf_field_row fields[] = {
    {"condition subject", GF_AS_TEST}, {"body consequence", GF_AS_BODY},
    {"alternative", GF_AS_ELSE},       {"left", GF_AS_TARGET},
    {"right value", GF_AS_VALUE},      {"type return_type type_parameters", GF_AS_TYPE},
    {"function", GF_AS_CALLEE},        {"arguments parameters superclasses", GF_AS_ARGUMENT},
    {"object", GF_AS_OBJECT},          {0},
};

const gf_grammar *gf_python_grammar(void)
{
    static const gf_grammar grammar = {tree_sitter_python, symbols, fields};
    return &grammar;
}
