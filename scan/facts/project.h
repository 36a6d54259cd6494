/* The scanned files, with their variables and functions. */
#ifndef GF_PROJECT_H
#define GF_PROJECT_H

#include "scan/source/walk.h"

typedef struct gf_project gf_project;
typedef struct gf_module gf_module;
typedef struct gf_function gf_function;
typedef struct gf_variable gf_variable;

typedef enum gf_storage {
    GF_LOCAL,
    GF_GLOBAL, /* C's static locals too */
    GF_MEMBER, /* of a class and its instances, or of a global object */
} gf_storage;

struct gf_variable {
    const void *owner; /* its scope's node, or the global object */
    gf_name *name;
    gf_module *module;
    gf_variable *holder;       /* a member's class or object */
    gf_variable *target;       /* what an import or a declaration stands for */
    const gf_node *definition; /* a module, class, function, parameter, import or declaration */
    const gf_node *value;      /* the first that it is given, unless a later one says more */
    const gf_node *uses;       /* in source order, through `next_use` */
    uint8_t storage;
    bool per_thread;
    bool in_class_body;  /* a member that the class itself defines */
    bool set_on_self;    /* a member that methods bind */
    bool has_one_object; /* a class with an instance in a global */
    bool is_server;      /* stands for each `app` or `server` that a module is handed */
    bool is_selector;    /* holds which profile is current, whatever it is called */
    bool visited;        /* a mark for the search in progress */
};

typedef enum gf_gate { GF_NO_GATE, GF_TRUE_ALLOWS, GF_TRUE_REFUSES, GF_RAISES } gf_gate;

/* The code at a module's top level counts as a function. */
struct gf_function {
    const gf_node *node;
    gf_module *module;
    gf_variable *variable;    /* NULL at the top level */
    gf_variable *class;       /* of a method */
    gf_function *next_method; /* of the same name */
    const gf_node *calls;     /* of it, through `next_use` */
    const gf_node *scope;     /* the read of the current scope that its result depends on */
    uint8_t scope_depth;      /* how many calls away that is */
    uint8_t startup;          /* what gf_runs_at_startup() has found */
    uint8_t gate;             /* what its callers make of its answer */
    bool visited;
};

struct gf_module {
    const gf_project *project; /* once it is linked */
    gf_source_file file;
    gf_text text;
    gf_syntax syntax;
    gf_variable self; /* what importing it gives */
    gf_arena arena;   /* holds its variables and functions */
    gf_variable **table;
    size_t table_size, variable_count;
    GF_ARRAY(gf_function *) functions; /* in source order, the top level first */
};

struct gf_project {
    gf_lexicon *names;
    const gf_node *session_read; /* a read of a context variable that says who is calling */
    GF_ARRAY(gf_module *) modules;
    gf_arena arena;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GF_EACH_USE(use, first) for (const gf_node *use = (first); use != NULL; use = use->next_use)

/* Ties each name of a parsed module to its variable. It touches no other module. */
void gf_module_bind(gf_module *module);
void gf_module_free(gf_module *module);
gf_variable *gf_module_find(const gf_module *module, const void *owner, const gf_name *name);
/* Finds the variable, or makes it. */
gf_variable *gf_module_declare(gf_module *module, const void *owner, gf_name *name,
                               gf_storage storage);

/* Follows imports, members and calls across the bound modules, and lists each one's uses. */
void gf_project_link(gf_project *project);

/* These take NULL for a node. */
gf_function *gf_function_of(const gf_node *node);
bool gf_node_in_c(const gf_node *node);
/* The variable of a name, field or parameter, if it is known. */
gf_variable *gf_variable_of(const gf_node *node);
/* The function that an expression names, if it is known. */
gf_function *gf_function_named(const gf_node *node);
/* Whether `node` lies under `if __name__ == "__main__"`. */
bool gf_node_in_main_guard(const gf_node *node);
/* Whether `node` is `self` or `cls`. */
bool gf_node_is_self(const gf_node *node);
/* Whether `node` spells `path`, such as "os.environ", however that was imported. */
bool gf_node_means(const gf_node *node, const char *path);
/* Whether `node` is given a value by the assignment or loop that it is part of: which, or NULL. */
const gf_node *gf_node_binder(const gf_node *node);

#endif
