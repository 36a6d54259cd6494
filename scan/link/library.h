/* What libraries do, as data: one table for each language, looked up by qualified name. */
#ifndef GF_LIBRARY_H
#define GF_LIBRARY_H

#include "scan/ir/code.h"

typedef struct gf_library_model {
    gf_opcode op;
    /* Separated by spaces: `a.b` is a module's member, `*.b` that of any module, `b` a built-in,
     * `.b` a method of any object and `->b` a field of one. */
    const char *paths;
    /* The operation's operands, in order: a digit is an argument, `r` the receiver, `e` the
     * environment and `p` the process. NULL: the receiver of a method, and then every argument. */
    const char *operands;
} gf_library_model;

/* An empty row ends each. */
extern const gf_library_model gf_python_library[], gf_typescript_library[], gf_c_library[];

typedef struct gf_library_entry {
    const gf_library_model *table, *model;
    gf_bytes prefix; /* its path, less the last name */
    const struct gf_library_entry *next;
} gf_library_entry;

/* Lists each path under its last name. Call it before any file is parsed. */
void gf_library_index(gf_lexicon *names, gf_arena *arena);
/* The entry whose path is `prefix` and then `name`, or NULL. */
const gf_library_entry *gf_library_find(gf_source_language language, gf_bytes prefix,
                                        const gf_name *name);
/* What a name probably does, for the builder, which knows no imports. GF_IR_UNKNOWN if nothing. */
gf_opcode gf_library_hint(gf_source_language language, const gf_name *name, bool on_receiver);

#endif
