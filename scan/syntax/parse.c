#include "scan/syntax/parse.h"

#include <stdlib.h>

#include "scan/syntax/heap.h"
#include "scan/syntax/lower.h"
#include "scan/syntax/respell.h"
#include "scan/time_limit.h"

static const gf_grammar *(*const grammars[GF_SOURCE_LANGUAGES])(void) = {
    [GF_SOURCE_PYTHON] = gf_python_grammar,
    [GF_SOURCE_C] = gf_c_grammar,
    [GF_SOURCE_TYPESCRIPT] = gf_typescript_grammar,
    [GF_SOURCE_TSX] = gf_tsx_grammar,
};

struct gf_parser {
    gf_lexicon *names;
    gf_dialect dialects[GF_SOURCE_LANGUAGES];
};

gf_parser *gf_parser_new(gf_lexicon *names)
{
    gf_parser *parser = gf_alloc(1, sizeof *parser);
    gf_heap_install();
    parser->names = names;
    return parser;
}

void gf_parser_free(gf_parser *parser)
{
    for (size_t i = 0; parser != NULL && i < GF_COUNT(parser->dialects); i++)
        gf_dialect_clear(&parser->dialects[i]);
    free(parser);
}

static const char *read_source(void *payload, uint32_t offset, TSPoint point, uint32_t *size)
{
    (void)point;
    const gf_bytes *source = payload;
    *size = offset < source->size ? source->size - offset : 0;
    return *size ? source->data + offset : "";
}

/* Recovery from errors can take quadratic time. */
static bool is_overdue(TSParseState *state)
{
    return gf_time_limit_is_past(state->payload);
}

/* Names and comments are still taken from `source`. */
static gf_bytes respell(gf_source_language language, gf_bytes source, gf_text *copy)
{
    if (language != GF_SOURCE_C || source.size == 0)
        return source;
    gf_text_append(copy, source.data, source.size);
    gf_respell_c(copy->data);
    return gf_text_bytes(copy);
}

bool gf_parser_parse(gf_parser *parser, gf_source_language language, gf_bytes source,
                     gf_syntax *syntax, gf_error *error)
{
    gf_dialect *dialect = &parser->dialects[language];
    if (dialect->language == NULL)
        gf_dialect_init(dialect, grammars[language]());
    gf_time_limit left = gf_time_limit_for(source.size);
    TSParser *reader = ts_parser_new();
    ts_parser_set_language(reader, dialect->language);
    gf_text copy = {0};
    gf_bytes input = respell(language, source, &copy);
    TSTree *tree = ts_parser_parse_with_options(
        reader, NULL, (TSInput){&input, read_source, TSInputEncodingUTF8, NULL},
        (TSParseOptions){&left, is_overdue});
    gf_text_clear(&copy);
    ts_parser_delete(reader);
    bool parsed = tree != NULL;
    bool lowered =
        parsed && gf_lower(dialect, parser->names, source, ts_tree_root_node(tree), syntax);
    gf_heap_clear(); /* with the tree */
    if (!parsed)
        return gf_fail(error, "it has too many syntax errors to parse in good time");
    return lowered || gf_fail(error, "it is nested more than %d deep", GF_MAX_NESTING);
}

void gf_syntax_clear(gf_syntax *syntax)
{
    free(syntax->nodes);
    free(syntax->comments.items);
    *syntax = (gf_syntax){0};
}
