#include "scan/syntax/respell.h"

#include <stdbool.h>
#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"

enum { MAX_ARGUMENT_BYTES = 400 };

static void overwrite(char *word, size_t size, const char *with)
{
    for (size_t i = 0, length = strlen(with); i < size; i++)
        word[i] = (char)(i < length ? with[i] : ' ');
}

/* `list_for_each(item, list) statement` */
static bool is_loop(const char *word, size_t size)
{
    const char *at = word + size + strspn(word + size, " ");
    if (*at != '(' || size < strlen("while") ||
        !(memmem(word, size, "each", 4) || memmem(word, size, "EACH", 4)))
        return false;
    for (int depth = 0; *at != '\0' && at < word + MAX_ARGUMENT_BYTES; at++)
        if ((depth += (*at == '(') - (*at == ')')) == 0)
            return strspn(at + 1 + strspn(at + 1, " \t\n"), LETTERS "{/") > 0;
    return false;
}

/* `EXPORTED int name(...)` */
static bool is_attribute(const char *word, size_t size)
{
    const char *type = word + size + strspn(word + size, " ");
    const char *name = type + strspn(type, LETTERS);
    return strspn(word, CAPITALS) == size && name > type && strncmp(type, "const ", 6) != 0 &&
           strspn(name + strspn(name, " *"), LETTERS) > 0;
}

/* The grammar stumbles over blanks at the end of a directive, so the line feed goes before them. */
static void end_directive(char *start)
{
    char *feed = strchr(start, '\n'), *end = feed;
    while (end != NULL && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    if (end != feed && end[-1] != '\\') {
        *feed = ' ';
        *end = '\n';
    }
}

void gf_respell_c(char *source)
{
    for (char *at = source; (at = strstr(at, "_Thread_local")) != NULL;)
        overwrite(at, strlen("_Thread_local"), "__thread");
    for (char *line = source; line != NULL; line = strchr(line, '\n')) {
        line += *line == '\n';
        char *word = line + strspn(line, " \t");
        size_t size = strspn(word, LETTERS);
        if (*word == '#')
            end_directive(word);
        if (size > 0 && (word > line ? is_loop(word, size) : is_attribute(word, size)))
            overwrite(word, size, word > line ? "while" : "");
    }
}
