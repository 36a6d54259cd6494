/* The one form that every language is built into: values in static single assignment, in the
 * blocks of a control-flow graph. A local variable leaves no trace but its name, `and`, `or` and
 * comprehensions are branches and loops, and a library's call becomes the operation it performs. */
#ifndef GF_CODE_H
#define GF_CODE_H

#include "scan/source/walk.h"
#include "scan/syntax/parse.h"

typedef struct gf_module gf_module;
typedef struct gf_function gf_function;
typedef struct gf_symbol gf_symbol;
typedef struct gf_block gf_block;
typedef struct gf_value gf_value;

/* With their operands. */
typedef enum gf_opcode {
    GF_IR_UNKNOWN,
    GF_IR_CONSTANT,
    GF_IR_PARAMETER,
    GF_IR_PHI,      /* one for each of the block's predecessors */
    GF_IR_CAUGHT,   /* the start of a handler: the types that it takes */
    GF_IR_CLOSURE,  /* the defaults of the function's parameters, as keywords */
    GF_IR_LOAD,     /* of a symbol */
    GF_IR_STORE,    /* value */
    GF_IR_GET,      /* object, and a key unless it is a field; a constant key is also the name */
    GF_IR_SET,      /* the same, and the value */
    GF_IR_ADD,      /* collection, item */
    GF_IR_MERGE,    /* collection, others */
    GF_IR_REMOVE,   /* collection, key */
    GF_IR_CHANGED,  /* a local object, and what has just changed it */
    GF_IR_CALL,     /* the callee or a method's receiver, arguments */
    GF_IR_DECORATE, /* decorator, closure */
    GF_IR_KEYWORD,  /* value: a named argument, or a record's field */
    GF_IR_COLLECTION,
    GF_IR_TEXT,     /* parts */
    GF_IR_MORE,     /* collection: whether a loop over it goes round again */
    GF_IR_ITEM,     /* collection */
    GF_IR_YIELD,    /* value */
    GF_IR_NOT,      /* value */
    GF_IR_EQUAL,    /* left, right */
    GF_IR_LESS,     /* left, right */
    GF_IR_CONTAINS, /* collection, item */
    GF_IR_INTERSECT,
    GF_IR_PLUS,
    GF_IR_MINUS,
    GF_IR_COMPUTE, /* anything else that has no effect */
    GF_IR_BRANCH,  /* condition */
    GF_IR_RETURN,  /* value */
    GF_IR_RAISE,   /* value */

    /* Only the library's models make the rest. Their operands are a receiver and arguments. */
    GF_IR_COPY, /* the same items, or the same text */
    GF_IR_TRUTH,
    GF_IR_LENGTH,
    GF_IR_IS_EMPTY,
    GF_IR_SPLIT,
    GF_IR_JOIN,
    GF_IR_STRING,
    GF_IR_REWRITE, /* another spelling of a name */
    GF_IR_PATH,    /* a path made absolute or plain */
    GF_IR_DIFFERS,
    GF_IR_DIFFERS_WITHIN, /* left, right, length */
    GF_IR_AFFIX,          /* text, its start or end */
    GF_IR_SUBSTRING,      /* text, part */
    GF_IR_SEARCH,         /* a pattern that need not match to the end, text */
    GF_IR_FILL,           /* what is written to the buffer that came first */
    GF_IR_LOG,
    GF_IR_EXIT,
    GF_IR_FALLIBLE, /* it fails on bad input: in C with a null or a negative number */
    GF_IR_ANY_ERROR,
    GF_IR_LOCAL_ERROR, /* one that the shape of some data causes, and no outage */
    GF_IR_SUPPRESS,
    GF_IR_ENVIRONMENT,
    GF_IR_PROCESS,       /* its working folder and its user */
    GF_IR_STORE_OUTSIDE, /* what functions such as `cache_get()` work on */
    GF_IR_REQUEST,       /* a framework's current request */
    GF_IR_SPAWN,         /* it inherits the environment unless it is given one */
    GF_IR_LAUNCH,        /* of a tool server, which inherits none */
    GF_IR_OWN_PROGRAM,
    GF_IR_BROWSER, /* what only a page has */
    GF_IR_FORK,
    GF_IR_THREAD,
    GF_IR_SUBMIT, /* to whatever pool the receiver is */
    GF_IR_THREAD_POOL,
    GF_IR_SEPARATOR, /* of a path */
    GF_IR_CONTEXT_VARIABLE,
    GF_IR_THREAD_LOCAL,
    GF_IR_COPY_CONTEXT,
    GF_IR_ONCE,
    /* What a function is handed to, as an argument or by a decorator. */
    GF_IR_MEMOIZE,
    GF_IR_AS_CONTEXT_MANAGER,
    GF_IR_AS_COMMAND,
    GF_IR_AS_ROUTE,
    GF_IR_AS_TOOL,
    GF_IR_AS_TOOL_LIST,
    GF_IR_AS_TOOL_CALL,
    GF_IR_AS_STATIC,
    GF_IR_AS_CONSTRUCTOR,
    /* Loops over a callback, which the builder writes out. */
    GF_IR_LOOP_ANY,
    GF_IR_LOOP_ALL,
    GF_IR_LOOP_FIND,
    GF_IR_LOOP_FILTER,
    GF_IR_LOOP_MAP,
} gf_opcode;

/* The kinds of value that a test can tell apart. A set of them says what a value may be. */
enum {
    GF_IS_NONE = 1,
    GF_IS_FALSE = 2, /* or 0 */
    GF_IS_EMPTY = 4,
    GF_IS_TRUE = 8, /* or 1 */
    GF_IS_NEGATIVE = 16,
    GF_IS_OTHER = 32,
    GF_IS_BOOLEAN = GF_IS_FALSE | GF_IS_TRUE,
    GF_IS_NOTHING = GF_IS_NONE | GF_IS_FALSE | GF_IS_EMPTY,
    GF_IS_ANYTHING = 63,
};

enum {
    GF_ON_RECEIVER = 1, /* written as a method's call */
    GF_WAS_CALL = 2,
    GF_IS_TEXT = 4, /* a constant string */
    GF_BY_ARROW = 8,
    GF_FEEDS_RESULT = 16, /* the function's result is computed from it */
    GF_IS_WRITTEN = 32,   /* an object that is only named to be changed */
    GF_IS_USED = 64,      /* it is an operand of something */
    GF_IS_AWAITED = 128,  /* other requests may run before it has a result */
};

struct gf_value {
    uint8_t op, flags;
    uint8_t kinds;      /* of a constant */
    uint8_t lines_down; /* from the start of its statement */
    uint32_t count;     /* of operands */
    uint32_t line;
    uint32_t key; /* equal for a function's values that are computed alike */
    const gf_block *block;
    gf_name *name;  /* of a constant, parameter, symbol, field, keyword or callee */
    gf_name *bound; /* the variable that it was given to; a parameter's type */
    gf_value **operands;
    union {
        gf_symbol *symbol;     /* what is loaded or stored; a member; a parameter's class */
        gf_function *function; /* of a call or a closure */
    };
};

struct gf_block {
    gf_function *function;
    gf_value *values; /* none if it cannot be reached */
    uint32_t count, predecessor_count;
    uint32_t tried_first, tried_end; /* of a handler: the blocks that it guards */
    gf_block **predecessors;
    gf_block *next[2];       /* for a branch: if true, if false */
    gf_block *on_error;      /* where an error goes; NULL: out of the function */
    const gf_value *refusal; /* what says that a caller who gets here is turned away */
};

typedef struct gf_use {
    const gf_value *value;
    struct gf_use *next;
} gf_use;

typedef enum gf_storage {
    GF_GLOBAL,   /* C's static locals too */
    GF_MEMBER,   /* of a class and its instances */
    GF_CAPTURED, /* a local that a nested function uses */
} gf_storage;

enum { GF_MAX_BASES = 3 };

/* A variable that outlives a call, a function, a class or an import. */
struct gf_symbol {
    const void *owner; /* its class or function; NULL at the top of a file */
    gf_name *name;
    gf_module *module;
    gf_symbol *holder;     /* a member's class */
    gf_symbol *target;     /* what an import or a declaration stands for */
    gf_name *path;         /* of an import */
    gf_function *function; /* that it names */
    gf_symbol *type;       /* the class that it holds */
    gf_symbol **bases;     /* GF_MAX_BASES of them, if it is a class */
    gf_use *uses;
    uint8_t storage;
    uint8_t per_thread; /* GF_IR_CONTEXT_VARIABLE, GF_IR_THREAD_LOCAL or 0 */
    bool is_defined, is_module, is_private;
    bool per_instance;   /* a member that each object has for itself */
    bool is_self;        /* a captured `self` */
    bool has_one_object; /* a class whose object is made on import, or kept in a global */
};

/* What is known of a function without reading it again. analysis/summary.c fills it. */
typedef struct gf_function_summary {
    uint8_t role;       /* the GF_IR_AS_, GF_IR_FORK or GF_IR_THREAD that it is handed to, or 0 */
    bool refuses;       /* one of its blocks turns a caller away */
    bool at_startup;    /* it runs only before any request, or in a process of its own */
    bool runs_tool;     /* that its caller chose */
    bool is_served;     /* a request reaches it */
    bool takes_request; /* a parameter stands for a request or its session */
    const gf_value *memoizer; /* the decorator that keeps its results */
    const gf_value *scope;    /* the read of the current scope that its result depends on */
    const gf_value *context;  /* a read of a context variable that running it reaches */
    uint8_t scope_depth, context_depth; /* how many calls away those are */
} gf_function_summary;

/* The code at a module's top level counts as a function. */
struct gf_function {
    gf_name *name;
    gf_module *module;
    gf_function *outer;         /* NULL at the top level */
    gf_symbol *class;           /* of a method */
    gf_symbol *type;            /* its result's class */
    const gf_value *definition; /* its closure */
    gf_value *values;           /* the parameters first, and then block by block */
    gf_block *blocks;           /* in source order, the entry first */
    uint32_t count, block_count, parameter_count;
    bool has_self, is_constructor;
    gf_function *next_method; /* of the same name */
    gf_use *callers;          /* its calls */
    gf_use *decorations;      /* where it is used as a decorator */
    gf_function_summary summary;
};

struct gf_module {
    gf_source_file file;
    const gf_semantics *semantics;
    gf_text text;
    gf_syntax syntax; /* its nodes are freed once the code is built */
    gf_labels labels; /* of its folders and its name */
    bool is_adapter;  /* it plays the launcher and the callers for grantfence */
    gf_symbol self;   /* what importing it gives */
    gf_arena arena;
    gf_symbol **table;
    size_t table_size, symbol_count;
    GF_ARRAY(gf_function *) functions; /* the top level first */
    GF_ARRAY(gf_symbol *) reexports;   /* `export * from` */
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GF_EACH_VALUE(value, within)                                                               \
    for (const gf_value *value = (within)->values,                                                 \
                        *value##_end = value ? value + (within)->count : NULL;                     \
         value != value##_end; value++)
#define GF_EACH_BLOCK(block, function)                                                             \
    for (const gf_block *block = (function)->blocks;                                               \
         block != (function)->blocks + (function)->block_count; block++)
#define GF_EACH_USE(use, first) for (const gf_use *use = (first); use != NULL; use = use->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Builds the code of a parsed module. It touches no other module. */
void gf_module_build(gf_module *module, gf_lexicon *names);
void gf_module_free(gf_module *module);
gf_symbol *gf_module_find(const gf_module *module, const void *owner, const gf_name *name);
/* Finds the symbol, or makes it. */
gf_symbol *gf_module_declare(gf_module *module, const void *owner, gf_name *name,
                             gf_storage storage);

#endif
