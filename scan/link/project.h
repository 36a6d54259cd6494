/* The scanned files as one program. */
#ifndef GF_PROJECT_H
#define GF_PROJECT_H

#include "scan/ir/code.h"

typedef struct gf_project {
    gf_lexicon *names;
    GF_ARRAY(gf_module *) modules;
    gf_arena arena;
    size_t jobs;
} gf_project;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GF_EACH_FUNCTION(each, module)                                                             \
    for (gf_function **each##_at = (module)->functions.items, *each = NULL;                        \
         each##_at != (module)->functions.items + (module)->functions.count &&                     \
         (each = *each##_at) != NULL;                                                              \
         each##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Calls `run` with each module, on every core. It may change only that module. */
void gf_project_each(gf_project *project, void (*run)(gf_project *, gf_module *));

/* imports.c: gives each import and each C declaration the symbol that it stands for. */
void gf_project_import(gf_project *project);
/* The symbol at the end of a chain of imports. */
gf_symbol *gf_symbol_target(const gf_symbol *symbol);
/* A member of a module, or of a class or its bases. NULL if there is none. */
gf_symbol *gf_symbol_member(const gf_symbol *holder, const gf_name *name);

/* models.c: turns a use of a library into the operation that it performs. */
void gf_value_apply_model(gf_project *project, gf_value *value);
/* The operation that a call would become; GF_IR_UNKNOWN if none. */
gf_opcode gf_value_model(gf_project *project, const gf_value *call);
/* Notes what a decorator or a registering call makes of the function that it is given. */
void gf_value_assign_role(gf_project *project, const gf_value *call);

/* link.c: resolves members and calls, and lists each symbol's uses and each function's callers. */
void gf_project_link(gf_project *project);
/* The class of an object, or the class or module that a value names. NULL if it is unknown. */
gf_symbol *gf_value_class(const gf_value *value);
/* The function that a value names, or NULL. */
gf_function *gf_value_function(const gf_value *value);
/* Whether a method can be told by its name, since few others have it. */
bool gf_function_is_distinct(const gf_function *function);
/* The calls on objects of unknown class that may be of this method. */
const gf_use *gf_function_namesakes(const gf_function *function);

#endif
