/* One syntax tree for every language. A file's nodes lie in one array, each before its
 * descendants, so a subtree is a range and pointers compare in source order.
 * The functions here take NULL for a node, and then give NULL, false or nothing. */
#ifndef GF_TREE_H
#define GF_TREE_H

#include "scan/syntax/name.h"

/* With the roles that each kind's children have. */
typedef enum gf_kind {
    GF_OTHER,
    GF_MODULE,
    GF_CLASS,     /* DECORATOR, ARGUMENT (a base), BODY */
    GF_FUNCTION,  /* DECORATOR, ARGUMENT (a parameter), TYPE, BODY */
    GF_LAMBDA,    /* ARGUMENT, BODY */
    GF_PARAMETER, /* TYPE, VALUE (the default) */
    GF_IMPORT,    /* named as it is bound; VALUE is the dotted path */
    GF_OUTER,     /* `global` and `nonlocal` */
    GF_DECLARE,   /* C: TYPE, TARGET (a name or an assignment) */
    GF_BLOCK,
    GF_IF,      /* TEST, BODY, ELSE */
    GF_CHOICE,  /* the same, as an expression */
    GF_LOOP,    /* TARGET and VALUE, or TEST; BODY */
    GF_TRY,     /* BODY, handlers, ELSE, FINALLY */
    GF_CATCH,   /* VALUE (the types), BODY */
    GF_WITH,    /* VALUE, BODY */
    GF_SWITCH,  /* TEST, BODY */
    GF_CASE,    /* VALUE, statements */
    GF_ANCHOR,  /* a C label */
    GF_RETURN,  /* the value, if any */
    GF_RAISE,   /* the same */
    GF_YIELD,   /* the same */
    GF_ASSERT,  /* the test */
    GF_JUMP,    /* break, continue, or a named goto */
    GF_DELETE,  /* what is deleted */
    GF_ASSIGN,  /* TARGET, TYPE, VALUE; also `as` */
    GF_CALL,    /* CALLEE, ARGUMENT */
    GF_KEYWORD, /* VALUE */
    GF_NAME,
    GF_FIELD, /* OBJECT */
    GF_INDEX, /* OBJECT, ARGUMENT */
    GF_NOT,
    GF_AND,
    GF_OR,
    GF_BINARY,        /* two operands, or one for a sign or an address */
    GF_COLLECTION,    /* a list, tuple, set or dictionary */
    GF_PAIR,          /* TARGET (the key), VALUE */
    GF_COMPREHENSION, /* BODY, loops, TEST */
    GF_STRING,        /* named by its start; its children are what it interpolates */
    GF_NUMBER,
    GF_TRUE,
    GF_FALSE,
    GF_NONE,
} gf_kind;

typedef enum gf_role {
    GF_AS_PART,
    GF_AS_TEST,
    GF_AS_BODY,
    GF_AS_ELSE,
    GF_AS_FINALLY,
    GF_AS_TARGET,
    GF_AS_VALUE,
    GF_AS_TYPE,
    GF_AS_CALLEE,
    GF_AS_ARGUMENT,
    GF_AS_OBJECT,
    GF_AS_DECORATOR,
} gf_role;

typedef enum gf_operator {
    GF_OP_NONE,
    GF_OP_EQUAL, /* `is` too */
    GF_OP_UNEQUAL,
    GF_OP_LESS,
    GF_OP_AT_MOST,
    GF_OP_MORE,
    GF_OP_AT_LEAST,
    GF_OP_IN,
    GF_OP_NOT_IN,
    GF_OP_PLUS,
    GF_OP_MINUS,
    GF_OP_INTERSECT, /* `&`, which with one operand takes an address */
    GF_OP_OTHER,
} gf_operator;

enum {
    GF_AWAITED = 1,
    GF_STATIC = 2,
    GF_EXTERN = 4,
    GF_PER_THREAD = 8,
    GF_DEREFERENCED = 16,
    GF_ALIASES_GLOBAL = 32, /* a local or a call that stands for a global object */
    GF_FROZEN = 64,         /* a tuple */
    GF_GATES = 128,         /* a call on whose answer a caller is turned away */
};

typedef struct gf_node {
    uint8_t kind, role, op, flags;
    uint32_t line;
    uint32_t size; /* this node and its descendants */
    uint32_t up;   /* how far back the parent lies; 0 at the root */
    gf_name *name;
    union {
        struct gf_variable *variable; /* of a name, field, parameter, import or class */
        struct gf_function *function; /* of a function or module; what a call calls */
    };
    const struct gf_node *next_use; /* of the same variable, or call of the same function */
} gf_node;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GF_EACH_CHILD(child, node)                                                                 \
    for (const gf_node *child = gf_node_first(node); child != NULL; child = gf_node_next(child))
/* The node itself, then all its descendants. */
#define GF_EACH_NODE(each, node)                                                                   \
    for (const gf_node *each = (node), *each##_end = gf_node_end(each); each != each##_end; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool gf_node_is(const gf_node *node, gf_kind kind)
{
    return node != NULL && node->kind == kind;
}

static inline const gf_node *gf_node_end(const gf_node *node)
{
    return node ? node + node->size : NULL;
}

static inline const gf_node *gf_node_parent(const gf_node *node)
{
    return node && node->up ? node - node->up : NULL;
}

static inline const gf_node *gf_node_first(const gf_node *node)
{
    return node && node->size > 1 ? node + 1 : NULL;
}

static inline const gf_node *gf_node_next(const gf_node *node)
{
    const gf_node *parent = gf_node_parent(node);
    return parent && gf_node_end(node) < gf_node_end(parent) ? gf_node_end(node) : NULL;
}

const gf_node *gf_node_second(const gf_node *node);
const gf_node *gf_node_child(const gf_node *node, gf_role role);
/* The nearest ancestor of that kind within the same function. */
const gf_node *gf_node_above(const gf_node *node, gf_kind kind);
/* The statement that `node` is, or is part of. */
const gf_node *gf_node_statement(const gf_node *node);
bool gf_node_within(const gf_node *node, const gf_node *ancestor);
/* The first node of that kind in the subtree. */
const gf_node *gf_node_find(const gf_node *node, gf_kind kind);
/* Whether two expressions are spelled alike. */
bool gf_node_same(const gf_node *left, const gf_node *right);
/* Whether some part of `code` is spelled like `expression`. */
bool gf_node_mentions(const gf_node *code, const gf_node *expression);
/* The `a` of `a.b[c].d()`. */
const gf_node *gf_node_root(const gf_node *node);

/* A node's name, or a call's callee's last name; "" if it has none. */
const char *gf_node_text(const gf_node *node);
gf_tags gf_node_tags(const gf_node *node);
/* The tags of every name in the subtree. */
gf_tags gf_node_all_tags(const gf_node *node);
/* Whether gf_node_text() is one of `choices`, which spaces separate. */
bool gf_node_named(const gf_node *node, const char *choices);
/* Whether `node` is a call of something with one of those names. */
bool gf_node_calls(const gf_node *node, const char *choices);

/* Positional arguments count from 0. `keyword` may be NULL. */
const gf_node *gf_call_argument(const gf_node *call, unsigned position, const char *keyword);
/* The `a` of `a.b()`. */
const gf_node *gf_call_receiver(const gf_node *call);

/* A literal, a signed number, or an empty collection. */
bool gf_node_is_literal(const gf_node *node);
/* None, zero, "", or a collection with nothing in it. */
bool gf_node_is_empty(const gf_node *node);
/* Adds a short spelling of an expression, such as `self.tools[...]`. */
void gf_node_spell(const gf_node *node, gf_text *text);

#endif
