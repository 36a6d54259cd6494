/* One syntax tree for every language, which lasts until its file's code is built.
 * A file's nodes lie in one array, each before its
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
    GF_PARAMETER, /* TYPE, VALUE (the default), and TARGET if it is a pattern */
    GF_IMPORT,    /* named as it is bound; VALUE is the dotted path */
    GF_OUTER,     /* `global` and `nonlocal` */
    GF_DECLARE,   /* TYPE, TARGET (a name or an assignment) */
    GF_BLOCK,
    GF_IF,     /* TEST, BODY, ELSE */
    GF_CHOICE, /* the same, as an expression */
    GF_LOOP,   /* TARGET and VALUE, or START, TEST and STEP; BODY, ELSE */
    GF_TRY,    /* BODY, handlers, ELSE, FINALLY */
    GF_CATCH,  /* VALUE (the types) or ARGUMENT (its name), BODY */
    GF_WITH,   /* VALUE, BODY */
    GF_SWITCH, /* TEST, BODY */
    GF_CASE,   /* VALUE, statements */
    GF_ANCHOR, /* a C label */
    GF_RETURN, /* the value, if any */
    GF_RAISE,  /* the same */
    GF_YIELD,  /* the same */
    GF_AWAIT,  /* the same */
    GF_ASSERT, /* the test */
    GF_BREAK,
    GF_CONTINUE,
    GF_GOTO,
    GF_DELETE,  /* what is deleted */
    GF_ASSIGN,  /* TARGET, TYPE, VALUE; also `as` */
    GF_CALL,    /* CALLEE, ARGUMENT */
    GF_KEYWORD, /* VALUE */
    GF_NAME,
    GF_FIELD,         /* OBJECT */
    GF_INDEX,         /* OBJECT, ARGUMENT */
    GF_OPERATION,     /* one operand or two */
    GF_COLLECTION,    /* a list, tuple, set or dictionary */
    GF_PAIR,          /* TARGET (the key), VALUE */
    GF_COMPREHENSION, /* BODY, loops, TEST */
    GF_SPREAD,        /* `*a`, `**a` and `...a` */
    GF_STRING,        /* named by its start; its children are the parts after that */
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
    GF_AS_START,
    GF_AS_STEP,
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
    GF_OP_AND,
    GF_OP_OR,
    GF_OP_IF_NONE, /* `??` */
    GF_OP_NOT,
    GF_OP_STEP, /* `++` and `--` */
} gf_operator;

enum {
    GF_STATIC = 1,
    GF_EXTERN = 2,
    GF_PER_THREAD = 4,
    GF_ARROW = 8,     /* `a->b` */
    GF_PROPERTY = 16, /* a constructor's parameter that is a member too */
    GF_METHOD = 32,   /* a function whose `this` is not among its parameters */
};

typedef struct gf_node {
    uint8_t kind, role, op, flags;
    uint32_t line;
    uint32_t size; /* this node and its descendants */
    uint32_t up;   /* how far back the parent lies; 0 at the root */
    gf_name *name;
} gf_node;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GF_EACH_CHILD(child, node)                                                                 \
    for (const gf_node *child = gf_node_first(node); child != NULL; child = gf_node_next(child))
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

static inline const gf_node *gf_node_child(const gf_node *node, gf_role role)
{
    GF_EACH_CHILD (child, node)
        if (child->role == role)
            return child;
    return NULL;
}

#endif
