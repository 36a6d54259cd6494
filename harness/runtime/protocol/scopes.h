/* Scopes where they take effect: the values that try them, and what a handler got. */
#ifndef GF_RUNTIME_SCOPES_H
#define GF_RUNTIME_SCOPES_H

#include "harness/model/scenario.h"

/* What a planted sibling has after the name of the caller's folder. */
#define GF_SIBLING "-gf"

#define GF_PLANTED_FILE "gf-file"

/* The files that are planted in and around a folder, as they follow its path. */
enum { GF_PLANTED_FILES = 4 };
extern const char *const gf_planted_files[GF_PLANTED_FILES];

typedef struct gf_caller {
    const char *name, *directory;
} gf_caller;

/* Adds the tool's arguments for `request`, which may still hold {id}. */
void gf_scopes_write(const gf_tool *tool, const gf_step_request *request, gf_caller own,
                     gf_caller other, gf_text *text);
/* The value that tries `escape`. It takes `inside`, the usual one. */
json_t *gf_scope_escape(const gf_scope *scope, gf_escape escape, gf_caller own, gf_caller other,
                        json_t *inside);
/* Makes the caller's folder, with a file, a link that leads out, and a sibling. */
GF_MUST_USE bool gf_scope_plant(const gf_scope *scope, gf_caller own, gf_error *error);
/* The absolute path of the caller's folder. The caller frees it. */
char *gf_scope_folder(const gf_scope *scope, gf_caller own);
/* The first string in `value`, which may be a list, that lies outside; or NULL. */
const char *gf_scope_escapee(const gf_scope *scope, gf_caller own, const json_t *value);

#endif
