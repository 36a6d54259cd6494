/* Source text to a syntax tree. */
#ifndef GF_PARSE_H
#define GF_PARSE_H

#include "base/error.h"
#include "scan/source/language.h"
#include "scan/syntax/tree.h"

/* Everything after the parser recurses over the tree, and relies on this limit. */
enum { GF_MAX_NESTING = 500 };

#define GF_COMMENT_MARK "grantfence:"

typedef struct gf_comment {
    gf_bytes text; /* within the source */
    unsigned line;
} gf_comment;

typedef struct gf_syntax {
    gf_node *nodes;                /* the module first */
    GF_ARRAY(gf_comment) comments; /* those with GF_COMMENT_MARK */
    unsigned error_line;           /* of the first syntax error; 0 if there is none */
} gf_syntax;

/* For one thread. */
typedef struct gf_parser gf_parser;

gf_parser *gf_parser_new(gf_lexicon *names);
void gf_parser_free(gf_parser *parser);
/* Fails on a file that is nested too deeply, or too far from the language to get through. A NUL
 * follows `source`. */
GF_MUST_USE bool gf_parser_parse(gf_parser *parser, gf_source_language language, gf_bytes source,
                                 gf_syntax *syntax, gf_error *error);
void gf_syntax_clear(gf_syntax *syntax);

#endif
