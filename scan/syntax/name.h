/* Identifiers and short strings, each stored once, so that equal names are equal pointers. */
#ifndef GF_NAME_H
#define GF_NAME_H

#include "scan/syntax/words.h"

typedef struct gf_name {
    struct gf_name *next;
    uint64_t hash;
    gf_labels labels;
    const struct gf_library_entry *library; /* the library's paths that end in this name */
    /* Indexes of the whole project, filled when it is linked. */
    struct gf_importable *modules; /* the files that an import of this name may mean */
    struct gf_function *methods;   /* the methods of this name */
    struct gf_symbol *external;    /* C's external symbol */
    struct gf_use *uses;           /* calls of it on objects of unknown class */
    char text[];
} gf_name;

typedef struct gf_lexicon gf_lexicon;

gf_lexicon *gf_lexicon_new(const gf_scan_options *options);
void gf_lexicon_free(gf_lexicon *names);
/* Any thread may call this. The table owns the result. */
gf_name *gf_lexicon_intern(gf_lexicon *names, gf_bytes text);

/* Whether `text` is one of `choices`, which spaces separate. */
bool gf_is_one_of(const char *text, const char *choices);

static inline gf_labels gf_name_labels(const gf_name *name)
{
    return name ? name->labels : 0;
}

static inline const char *gf_name_text(const gf_name *name)
{
    return name ? name->text : "";
}

#endif
