/* The languages that are read, and the few ways in which their meaning differs. */
#ifndef GF_LANGUAGE_H
#define GF_LANGUAGE_H

#include <stdbool.h>

/* JavaScript is read with the TSX grammar, which includes it. */
typedef enum gf_source_language {
    GF_SOURCE_PYTHON,
    GF_SOURCE_C,
    GF_SOURCE_TYPESCRIPT,
    GF_SOURCE_TSX,
    GF_SOURCE_LANGUAGES,
} gf_source_language;

typedef struct gf_semantics {
    const char *suffixes;
    bool binds_by_assigning; /* there are no declarations, and no blocks' scopes */
    bool cases_fall_through;
    bool empty_is_true;
    bool errors_are_values; /* a failure is a null or a status, and nothing is raised */
    bool shares_externals;  /* a name at the top of a file means the same in every file */
} gf_semantics;

const gf_semantics *gf_language_semantics(gf_source_language language);
/* By the path's suffix. False if it is none that is read. */
bool gf_language_of(const char *path, gf_source_language *language);
/* The name of a language that is not read, such as "Go"; else NULL. */
const char *gf_language_unread(const char *path);

#endif
