/* Patterns in the syntax of .gitignore. */
#ifndef GF_IGNORE_H
#define GF_IGNORE_H

#include "base/text.h"

typedef struct gf_ignore_pattern {
    char *glob;
    size_t base; /* the length of the folder's path, with its slash, that it was written for */
    bool negated, anchored, folders_only;
} gf_ignore_pattern;

/* It starts zeroed. The last pattern that matches decides. */
typedef GF_ARRAY(gf_ignore_pattern) gf_ignores;

void gf_ignores_add(gf_ignores *ignores, const char *folder, const char *line);
/* Adds the lines of the file `name` in `folder`, if there is one. */
void gf_ignores_load(gf_ignores *ignores, const char *folder, const char *name);
/* `path` lies below every folder that was added. A folder's path ends in a slash. */
bool gf_ignores_match(const gf_ignores *ignores, const char *path);
/* Drops all but the first `count` patterns. */
void gf_ignores_cut(gf_ignores *ignores, size_t count);

#endif
