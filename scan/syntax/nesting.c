#include "scan/syntax/nesting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Operators, the loosest first. A row of one rank is a level for each, until a looser one comes. */
enum { CHOICE, EITHER, BOTH, NEGATION, COMPARISON, BITS, SHIFT, SUM, PRODUCT, POSTFIX, RANKS };

/* An open bracket, or an indented block. */
typedef struct level {
    unsigned depth, arms, rows[RANKS];
    size_t indent;
    bool is_bracket;
} level;

typedef struct reader {
    const char *at;
    bool in_c, after_operand;
    level levels[GF_MAX_NESTING + 2], *top;
    unsigned deepest;
} reader;

static void reach(reader *in, unsigned more)
{
    unsigned depth = in->top->depth + in->top->arms + more;
    in->deepest = depth > in->deepest ? depth : in->deepest;
}

static void end_rows(reader *in, unsigned from)
{
    memset(in->top->rows + from, 0, (RANKS - from) * sizeof(unsigned));
}

static void extend_row(reader *in, unsigned rank)
{
    end_rows(in, rank + 1);
    if (rank != COMPARISON)
        reach(in, ++in->top->rows[rank]);
}

static void descend(reader *in, unsigned levels, level inner)
{
    inner.depth = in->top->depth + in->top->arms + levels;
    *++in->top = inner;
    reach(in, 0);
}

static bool is_letter(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static bool starts_with(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && !is_letter(text[strlen(word)]);
}

static void skip_past(reader *in, const char *end, bool one_line)
{
    size_t size = strlen(end);
    for (; *in->at != '\0' && !(one_line && *in->at == '\n'); in->at++) {
        if (*in->at == *end && strncmp(in->at, end, size) == 0) {
            in->at += size;
            return;
        }
        in->at += *in->at == '\\' && in->at[1] != '\0';
    }
}

static void read_string(reader *in)
{
    char quotes[4] = {*in->at, *in->at, *in->at};
    bool triple = !in->in_c && strncmp(in->at, quotes, 3) == 0;
    in->at += triple ? 3 : 1;
    skip_past(in, triple ? quotes : quotes + 2, !triple);
}

/* Brackets that an error or an `#if` leaves open must not add up over a file. */
static void start_line(reader *in)
{
    size_t indent = strspn(in->at, " \t");
    const char *word = in->at + indent;
    if (in->in_c ? *in->at == '}' : starts_with(word, "def") || starts_with(word, "class"))
        while (in->top->is_bracket)
            in->top--;
    in->at = word;
    if (in->in_c || in->top->is_bracket || strchr("\n#", *word) != NULL)
        return;
    while (indent < in->top->indent)
        in->top--;
    if (indent > in->top->indent)
        descend(in, 2, (level){.indent = indent});
    end_rows(in, 0);
    in->after_operand = false;
    in->top->arms = starts_with(word, "elif") ? in->top->arms + 1 : 0;
    reach(in, 0);
}

static void read_word(reader *in)
{
    static const char *const operators[] = {"else", "or", "and", "not", "in"};
    const char *word = in->at;
    while (is_letter(*in->at))
        in->at++;
    in->after_operand = true;
    if (in->in_c && starts_with(word, "else")) {
        in->at += strspn(in->at, " \t\n");
        if (starts_with(in->at, "if")) {
            in->at += strlen("if");
            in->top->arms += 2;
        }
    } else if (in->in_c && starts_with(word, "if")) {
        in->top->arms = 0;
    }
    for (unsigned rank = 0; !in->in_c && rank < GF_COUNT(operators); rank++)
        if (starts_with(word, operators[rank])) {
            extend_row(in, rank);
            in->after_operand = false;
        }
}

static unsigned rank_of(const reader *in, char sign, bool doubled)
{
    if (strchr("|&", sign) && doubled)
        return sign == '|' ? EITHER : BOTH;
    if (strchr("<>", sign) && doubled)
        return SHIFT;
    return strchr("|&^", sign)                         ? BITS
           : strchr("+-~", sign)                       ? SUM
           : strchr("*/%@", sign)                      ? PRODUCT
           : sign == '.'                               ? POSTFIX
           : sign == '?'                               ? CHOICE
           : sign == '!' && in->in_c && *in->at != '=' ? NEGATION
                                                       : COMPARISON;
}

static void read_sign(reader *in)
{
    char sign = *in->at++;
    bool doubled = *in->at == sign && strchr("|&<>*/", sign), applies = in->after_operand;
    in->at += doubled;
    in->after_operand = strchr(")]}", sign) != NULL;
    if (in->after_operand) {
        in->top -= in->top->is_bracket;
    } else if (strchr("([{", sign)) {
        if (applies && sign != '{')
            extend_row(in, POSTFIX);
        descend(in, applies && sign != '[' ? 2 : 1, (level){.is_bracket = true});
    } else if (sign == ',' || sign == ';') {
        end_rows(in, 0);
    } else if (sign == '-' && *in->at == '>') {
        in->at++;
        extend_row(in, POSTFIX);
    } else {
        extend_row(in, rank_of(in, sign, doubled));
    }
    if (sign == '}' && in->in_c)
        end_rows(in, 0);
}

static void read_token(reader *in)
{
    char first = *in->at;
    if (first == '\n') {
        in->at++;
        start_line(in);
    } else if (in->in_c && (first == '#' || strncmp(in->at, "//", 2) == 0)) {
        skip_past(in, "\n", true);
    } else if (first == '#') {
        in->at += strcspn(in->at, "\n");
    } else if (in->in_c && strncmp(in->at, "/*", 2) == 0) {
        const char *end = strstr(in->at + 2, "*/");
        in->at = end ? end + 2 : in->at + strlen(in->at);
    } else if (first == '"' || first == '\'') {
        read_string(in);
        in->after_operand = true;
    } else if (is_letter(first)) {
        read_word(in);
    } else if (first == '\\' || isspace((unsigned char)first)) {
        in->at += first == '\\' && in->at[1] == '\n' ? 2 : 1;
    } else {
        read_sign(in);
    }
}

unsigned gf_nesting_excess(gf_source_language language, const char *source)
{
    reader *in = gf_alloc(1, sizeof *in);
    in->at = source;
    in->in_c = language == GF_SOURCE_C;
    in->top = in->levels;
    while (*in->at != '\0' && in->deepest <= GF_MAX_NESTING)
        read_token(in);
    unsigned line = in->deepest > GF_MAX_NESTING;
    for (const char *each = source; line > 0 && each < in->at; each++)
        line += *each == '\n';
    free(in);
    return line;
}
