#include "scan/syntax/lower.h"

#include <stdlib.h>
#include <string.h>

/* Longer strings are prose, and only their start is kept. */
enum { MAX_STRING = 64 };
enum { PUNCTUATION = UINT8_MAX };

static const struct {
    const char *tokens;
    uint8_t op;
} operators[] = {
    {"== === is", GF_OP_EQUAL},
    {"!= !== <>", GF_OP_UNEQUAL},
    {"<", GF_OP_LESS},
    {"<=", GF_OP_AT_MOST},
    {">", GF_OP_MORE},
    {">=", GF_OP_AT_LEAST},
    {"in", GF_OP_IN},
    {"+ += | |=", GF_OP_PLUS},
    {"- -=", GF_OP_MINUS},
    {"& &=", GF_OP_INTERSECT},
    {"* *= / /= // //= % %= ^ ^= << <<= >> >>= ~ ** typeof instanceof", GF_OP_OTHER},
    {"++ --", GF_OP_STEP},
    {"and && &&=", GF_OP_AND},
    {"or || ||=", GF_OP_OR},
    {"?? ?"
     "?=",
     GF_OP_IF_NONE},
    {"! not", GF_OP_NOT},
};

static uint8_t operator_of(const char *token)
{
    if (strcmp(token, "not in") == 0)
        return GF_OP_NOT_IN;
    if (strcmp(token, "is not") == 0)
        return GF_OP_UNEQUAL;
    for (size_t i = 0; i < GF_COUNT(operators); i++)
        if (gf_is_one_of(token, operators[i].tokens))
            return operators[i].op;
    return PUNCTUATION;
}

void gf_dialect_init(gf_dialect *dialect, const gf_grammar *grammar)
{
    const TSLanguage *language = dialect->language = grammar->language();
    dialect->symbol_count = ts_language_symbol_count(language);
    dialect->symbols = gf_alloc(dialect->symbol_count, sizeof *dialect->symbols);
    dialect->operators = gf_alloc(dialect->symbol_count, 1);
    dialect->roles = gf_alloc(ts_language_field_count(language) + 1, 1);
    for (uint32_t symbol = 0; symbol < dialect->symbol_count; symbol++) {
        const char *name = ts_language_symbol_name(language, symbol);
        if (ts_language_symbol_type(language, symbol) != TSSymbolTypeRegular) {
            dialect->operators[symbol] = operator_of(name);
            continue;
        }
        for (const gf_symbol_row *row = grammar->symbols; row->symbol != NULL; row++)
            if (gf_is_one_of(name, row->symbol))
                dialect->symbols[symbol] = row;
    }
    for (uint32_t field = 1; field <= ts_language_field_count(language); field++)
        for (const gf_field_row *row = grammar->fields; row->field != NULL; row++)
            if (gf_is_one_of(ts_language_field_name_for_id(language, field), row->field))
                dialect->roles[field] = row->role;
}

void gf_dialect_clear(gf_dialect *dialect)
{
    free(dialect->symbols);
    free(dialect->operators);
    free(dialect->roles);
}

TSNode gf_lower_here(const gf_lowering *lowering)
{
    return ts_tree_cursor_current_node(&lowering->cursor);
}

gf_bytes gf_lower_text(const gf_lowering *lowering, TSNode node)
{
    if (ts_node_is_null(node))
        return gf_bytes_of("");
    uint32_t start = ts_node_start_byte(node);
    return (gf_bytes){lowering->source.data + start, ts_node_end_byte(node) - start};
}

TSNode gf_lower_field(TSNode node, const char *field)
{
    return ts_node_child_by_field_name(node, field, strlen(field));
}

bool gf_lower_is(TSNode node, const char *types)
{
    return !ts_node_is_null(node) && gf_is_one_of(ts_node_type(node), types);
}

gf_role gf_lower_role(const gf_lowering *lowering)
{
    return lowering->dialect->roles[ts_tree_cursor_current_field_id(&lowering->cursor)];
}

void gf_lower_cast(gf_lowering *lowering, size_t index, const gf_role *roles, size_t count)
{
    for (size_t i = index + 1, used = 0; i < lowering->nodes.count && used < count; i++)
        if (lowering->nodes.items[i].up == index)
            lowering->nodes.items[i].role = roles[used++];
}

uint32_t gf_lower_add(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind, gf_bytes name)
{
    GF_PUSH(&lowering->nodes,
            (gf_node){.kind = kind,
                      .role = spot.role,
                      .line = ts_node_start_point(gf_lower_here(lowering)).row + 1,
                      .size = 1,
                      .up = spot.parent,
                      .name = name.data ? gf_lexicon_intern(lowering->names, name) : NULL});
    return lowering->nodes.count - 1;
}

static void set_operator(gf_node *node, uint8_t op)
{
    if ((node->kind == GF_OPERATION || node->kind == GF_ASSIGN) && node->op == GF_OP_NONE)
        node->op = op;
}

void gf_lower_any(gf_lowering *lowering, gf_tree_spot spot)
{
    const gf_dialect *dialect = lowering->dialect;
    TSSymbol symbol = ts_node_symbol(gf_lower_here(lowering));
    const gf_symbol_row *row = symbol < dialect->symbol_count ? dialect->symbols[symbol] : NULL;
    if (++lowering->depth > GF_MAX_NESTING)
        lowering->too_deep = true;
    else if (row != NULL)
        (row->hook ? row->hook : gf_lower_node)(lowering, spot, row->kind);
    else if (symbol >= dialect->symbol_count || dialect->operators[symbol] == GF_OP_NONE)
        gf_lower_children(lowering, spot);
    /* An operator counts only as a direct child: the `*` of a cast's type is none. */
    else if (spot.role == GF_AS_PART && dialect->operators[symbol] != PUNCTUATION)
        set_operator(&lowering->nodes.items[spot.parent], dialect->operators[symbol]);
    lowering->depth--;
}

/* Half of all nodes are, and finding a node's field takes long. */
static bool is_punctuation(const gf_lowering *lowering)
{
    TSSymbol symbol = ts_node_symbol(gf_lower_here(lowering));
    return symbol < lowering->dialect->symbol_count &&
           lowering->dialect->operators[symbol] == PUNCTUATION;
}

void gf_lower_children(gf_lowering *lowering, gf_tree_spot spot)
{
    if (!ts_tree_cursor_goto_first_child(&lowering->cursor))
        return;
    do {
        if (!is_punctuation(lowering))
            gf_lower_any(lowering, (gf_tree_spot){spot.parent,
                                                  spot.role ? spot.role : gf_lower_role(lowering)});
    } while (!lowering->too_deep && ts_tree_cursor_goto_next_sibling(&lowering->cursor));
    ts_tree_cursor_goto_parent(&lowering->cursor);
}

void gf_lower_node(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    uint32_t index = gf_lower_add(lowering, spot, kind, (gf_bytes){0});
    gf_lower_children(lowering, (gf_tree_spot){index, GF_AS_PART});
}

void gf_lower_leaf(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    gf_lower_add(lowering, spot, kind, gf_lower_text(lowering, gf_lower_here(lowering)));
}

void gf_lower_nothing(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)lowering;
    (void)spot;
    (void)kind;
}

void gf_lower_comment(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)spot;
    (void)kind;
    TSNode node = gf_lower_here(lowering);
    gf_bytes text = gf_lower_text(lowering, node);
    if (gf_bytes_contain(text, GF_COMMENT_MARK))
        GF_PUSH(&lowering->syntax->comments, (gf_comment){text, ts_node_start_point(node).row + 1});
}

void gf_lower_label(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    lowering->nodes.items[spot.parent].name =
        gf_lexicon_intern(lowering->names, gf_lower_text(lowering, gf_lower_here(lowering)));
}

void gf_lower_content(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    (void)kind;
    gf_node *string = &lowering->nodes.items[spot.parent];
    gf_bytes text = gf_lower_text(lowering, gf_lower_here(lowering));
    size_t size = 0;
    while (size < text.size && size < MAX_STRING && text.data[size] != '\n')
        size++;
    while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    gf_bytes start = size ? (gf_bytes){text.data, size} : gf_bytes_of(" ");
    if (string->kind != GF_STRING)
        return;
    if (string->name == NULL && spot.parent + 1 == lowering->nodes.count)
        string->name = gf_lexicon_intern(lowering->names, start);
    else if (spot.parent + 1 < lowering->nodes.count)
        gf_lower_add(lowering, spot, GF_STRING, start);
}

void gf_lower_pair(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    size_t index = lowering->nodes.count;
    gf_lower_node(lowering, spot, kind);
    gf_lower_cast(lowering, index, (gf_role[]){GF_AS_TARGET, GF_AS_VALUE}, 2);
}

/* `table[a, b]` has one key, the tuple `(a, b)`. */
static void gather_key(gf_lowering *lowering, uint32_t index)
{
    uint32_t first = 0, parts = 0, end = lowering->nodes.count;
    for (uint32_t i = index + 2; i < end; i++)
        if (lowering->nodes.items[i].up == index && parts++ == 0)
            first = i;
    if (parts < 2)
        return;
    gf_lower_add(lowering, (gf_tree_spot){index, GF_AS_ARGUMENT}, GF_COLLECTION, (gf_bytes){0});
    gf_node *nodes = lowering->nodes.items, tuple = nodes[end];
    for (uint32_t i = end; i > first; i--) {
        nodes[i] = nodes[i - 1];
        nodes[i].role = nodes[i].up == index ? GF_AS_PART : nodes[i].role;
        nodes[i].up = nodes[i].up == index ? first : nodes[i].up + 1;
    }
    nodes[first] = tuple;
}

void gf_lower_index(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind)
{
    uint32_t index = gf_lower_add(lowering, spot, kind, (gf_bytes){0});
    gf_lower_children(lowering, (gf_tree_spot){index, GF_AS_ARGUMENT});
    if (index + 1 < lowering->nodes.count)
        lowering->nodes.items[index + 1].role = GF_AS_OBJECT;
    gather_key(lowering, index);
}

static unsigned first_error_line(TSNode root)
{
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    TSNode found = root;
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        bool faulty = ts_node_has_error(node);
        found = faulty ? node : found;
        more = faulty ? ts_tree_cursor_goto_first_child(&cursor)
                      : ts_tree_cursor_goto_next_sibling(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return ts_node_start_point(found).row + 1;
}

/* Sums the sizes, and turns each parent's index into a distance. */
static void measure(gf_node *nodes, size_t count)
{
    for (size_t i = count - 1; i > 0; i--) {
        gf_node *parent = &nodes[nodes[i].up];
        parent->size += nodes[i].size;
        nodes[i].up = i - nodes[i].up;
    }
}

bool gf_lower(const gf_dialect *dialect, gf_lexicon *names, gf_bytes source, TSNode root,
              gf_syntax *syntax)
{
    gf_lowering lowering = {.dialect = dialect,
                            .names = names,
                            .source = source,
                            .syntax = syntax,
                            .cursor = ts_tree_cursor_new(root)};
    gf_lower_node(&lowering, (gf_tree_spot){0}, GF_MODULE);
    ts_tree_cursor_delete(&lowering.cursor);
    if (lowering.too_deep) {
        free(lowering.nodes.items);
        return false;
    }
    /* After a syntax error, a field's name or a string's text can turn up at the top of a file. */
    lowering.nodes.items[0].name = NULL;
    measure(lowering.nodes.items, lowering.nodes.count);
    syntax->nodes = gf_resize(lowering.nodes.items, lowering.nodes.count, sizeof(gf_node));
    syntax->error_line = ts_node_has_error(root) ? first_error_line(root) : 0;
    return true;
}
