/* The one parser of a TARGET, which is PROGRAM or PROGRAM:WORD. */
#ifndef GF_DRIVER_TARGET_H
#define GF_DRIVER_TARGET_H

#include <stdbool.h>

/* The build of a bundled C target that has no fault. */
#define GF_TARGET_CORRECT "correct"
/* The PROGRAM of an MCP server, whose WORD is its target file. */
#define GF_TARGET_MCP "mcp"

/* It owns its strings. */
typedef struct gf_target_name {
    char *program; /* an adapter's file or a built target, unless `bundled` */
    char *word;    /* a fault, a checkout or an adapter's argument; may be NULL */
    char *bundled; /* the folder of a target that comes with grantfence, or NULL */
    bool word_is_path;
} gf_target_name;

/* `home` is lib/grantfence. Relative paths in `target` start from `folder`, which may be NULL. */
gf_target_name gf_target_split(const char *target, const char *home, const char *folder);
/* Releases `name`, and returns it as one string, which the caller frees. */
char *gf_target_join(gf_target_name name);
void gf_target_name_clear(gf_target_name *name);
/* Whether the program is named as a Python file is. */
bool gf_target_is_python_file(const gf_target_name *name);

/* The names of the bundled targets, and of a bundled C target's faults, with commas between them.
 * The caller frees them. */
char *gf_targets_bundled(const char *home);
char *gf_target_faults(const gf_target_name *name);

#endif
