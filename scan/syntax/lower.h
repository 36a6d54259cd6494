/* Turns tree-sitter's tree into ours. A language is two tables and a few hooks. */
#ifndef GF_LOWER_H
#define GF_LOWER_H

#include <tree_sitter/api.h>

#include "scan/syntax/parse.h"

typedef struct gf_lowering gf_lowering;

/* Where the cursor's node is to go. */
typedef struct gf_tree_spot {
    uint32_t parent;
    gf_role role;
} gf_tree_spot;

/* What becomes of one of the grammar's symbols. Those with no row pass their children up. */
typedef struct gf_symbol_row {
    const char *symbol;
    gf_kind kind;
    void (*hook)(gf_lowering *lowering, gf_tree_spot spot,
                 gf_kind kind); /* NULL: gf_lower_node() */
} gf_symbol_row;

typedef struct gf_field_row {
    const char *field;
    gf_role role;
} gf_field_row;

typedef struct gf_grammar {
    const TSLanguage *(*language)(void);
    const gf_symbol_row *symbols; /* a NULL name ends each table */
    const gf_field_row *fields;
} gf_grammar;

const gf_grammar *gf_python_grammar(void);
const gf_grammar *gf_c_grammar(void);
const gf_grammar *gf_typescript_grammar(void);
const gf_grammar *gf_tsx_grammar(void);

/* A grammar's tables, indexed by tree-sitter's numbers. */
typedef struct gf_dialect {
    const TSLanguage *language;
    const gf_symbol_row **symbols;
    uint8_t *operators, *roles;
    uint32_t symbol_count;
} gf_dialect;

void gf_dialect_init(gf_dialect *dialect, const gf_grammar *grammar);
void gf_dialect_clear(gf_dialect *dialect);

struct gf_lowering {
    const gf_dialect *dialect;
    gf_lexicon *names;
    gf_bytes source;
    gf_syntax *syntax;
    TSTreeCursor cursor;
    GF_ARRAY(gf_node) nodes; /* while they grow, `up` holds the parent's index */
    unsigned depth;
    bool too_deep;
};

/* Fills `syntax`. False if the tree is nested too deeply. */
bool gf_lower(const gf_dialect *dialect, gf_lexicon *names, gf_bytes source, TSNode root,
              gf_syntax *syntax);

/* For hooks. Each works on the cursor's node, and leaves the cursor there. */
TSNode gf_lower_here(const gf_lowering *lowering);
gf_bytes gf_lower_text(const gf_lowering *lowering, TSNode node);
TSNode gf_lower_field(TSNode node, const char *field);
/* Whether the node's type is one of `types`, which spaces separate. */
bool gf_lower_is(TSNode node, const char *types);
/* The role that the node's field gives it. */
gf_role gf_lower_role(const gf_lowering *lowering);
/* Gives the children of the node at `index` the roles listed, in order. */
void gf_lower_cast(gf_lowering *lowering, size_t index, const gf_role *roles, size_t count);
/* Adds a node with no children and returns its index. `name` may have no data. */
uint32_t gf_lower_add(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind, gf_bytes name);
/* Lowers the node as its row says. */
void gf_lower_any(gf_lowering *lowering, gf_tree_spot spot);
/* Lowers each child into `spot`, under its field's role unless the spot has one. */
void gf_lower_children(gf_lowering *lowering, gf_tree_spot spot);

/* Hooks that every language uses. */
void gf_lower_node(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
void gf_lower_leaf(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
void gf_lower_nothing(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
void gf_lower_comment(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
/* Names the parent after the node. */
void gf_lower_label(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
/* A string's text. The first names the string, and any more become its parts. */
void gf_lower_content(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
/* `target: value` and its like. */
void gf_lower_pair(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);
/* `object[argument]` */
void gf_lower_index(gf_lowering *lowering, gf_tree_spot spot, gf_kind kind);

#endif
