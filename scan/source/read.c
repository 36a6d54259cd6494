#include "scan/source/read.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

enum { MAX_ENCODING = 32, MAX_SHOWN = 200, MAX_UTF8_BYTES = 4 };

/* PEP 263: a comment on one of the first two lines. */
static bool find_declared_encoding(const char *text, char name[MAX_ENCODING])
{
    for (int line = 0; line < 2 && *text != '\0'; line++) {
        size_t size = strcspn(text, "\n");
        const char *word = memmem(text, size, "coding", 6);
        if (word != NULL && text[strspn(text, " \t")] == '#' &&
            sscanf(word, "coding%*1[:=] %31[-A-Za-z0-9_.]", name) == 1)
            return true;
        text += size + (text[size] != '\0');
    }
    return false;
}

/* Python writes latin-1, latin_1 or iso8859_1 where iconv knows LATIN1 and ISO8859-1. */
static bool open_converter(const char *encoding, iconv_t *converter)
{
    char dashed[MAX_ENCODING] = {0}, joined[MAX_ENCODING] = {0};
    for (size_t i = 0, used = 0; encoding[i] != '\0'; i++) {
        dashed[i] = (char)(encoding[i] == '_' ? '-' : encoding[i]);
        if (dashed[i] != '-')
            joined[used++] = dashed[i];
    }
    return (intptr_t)(*converter = iconv_open("UTF-8", dashed)) != -1 ||
           (intptr_t)(*converter = iconv_open("UTF-8", joined)) != -1;
}

/* Text that does not convert stays as it is: the parser gets past stray bytes. */
static void convert(gf_text *text, const char *encoding)
{
    iconv_t converter = NULL;
    if (!open_converter(encoding, &converter))
        return;
    size_t left = text->size, room = text->size * MAX_UTF8_BYTES;
    char *buffer = gf_alloc(room + 1, 1), *in = text->data, *out = buffer;
    if (iconv(converter, &in, &left, &out, &room) != (size_t)-1) {
        text->size = 0;
        gf_text_append(text, buffer, (size_t)(out - buffer));
    }
    iconv_close(converter);
    free(buffer);
}

static void normalise(gf_text *text)
{
    char encoding[MAX_ENCODING];
    bool marked = strncmp(text->data, "\xEF\xBB\xBF", 3) == 0;
    if (strncmp(text->data, "\xFF\xFE", 2) == 0 || strncmp(text->data, "\xFE\xFF", 2) == 0)
        convert(text, "UTF-16");
    else if (!marked && find_declared_encoding(text->data, encoding))
        convert(text, encoding);

    size_t used = 0;
    for (size_t i = marked ? 3 : 0; i < text->size; i++)
        if (text->data[i] != '\r' || text->data[i + 1] != '\n')
            text->data[used++] = (char)(text->data[i] == '\r' ? '\n' : text->data[i]);
    text->data[text->size = used] = '\0';
    text->data = gf_resize(text->data, text->capacity = used + 1, 1);
}

/* A C adapter's policy is JSON, which is no C to a parser that expands no macro. */
static void blank_policies(char *text)
{
    static const char start[] = "GF_JSON({";
    for (char *at = text; (at = strstr(at, start)) != NULL;) {
        char *first = at += strlen(start) - 1;
        bool quoted = false;
        for (; *at != '\0' && (quoted || *at != ')'); at++) {
            quoted ^= *at == '"';
            at += *at == '\\' && at[1] != '\0';
        }
        for (; *at == ')' && first < at; first++)
            if (*first != '\n' && strncmp(first, "\\\n", 2) != 0)
                *first = ' ';
    }
}

bool gf_source_read(const char *path, gf_text *text, gf_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return gf_fail(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return gf_fail(error, "it is not a regular file");
    if (status.st_size > GF_MAX_SOURCE_BYTES)
        return gf_fail(error, "it is larger than %d MiB", GF_MAX_SOURCE_BYTES >> 20);
    if (!gf_file_read(path, GF_MAX_SOURCE_BYTES, text, error))
        return false;
    if (text->size == 0)
        return true;
    normalise(text);
    const char *suffix = strrchr(path, '.');
    if (suffix != NULL && (strcmp(suffix, ".c") == 0 || strcmp(suffix, ".h") == 0))
        blank_policies(text->data);
    return strlen(text->data) == text->size || gf_fail(error, "it holds NUL bytes, so is not text");
}

char *gf_source_line(gf_bytes source, unsigned line)
{
    const char *at = source.data, *end = source.data + source.size;
    for (const char *feed = NULL; line > 1 && (feed = memchr(at, '\n', end - at)); line--)
        at = feed + 1;
    at += strspn(at, " \t");
    size_t size = strcspn(at, "\n");
    while (size > 0 && isspace((unsigned char)at[size - 1]))
        size--;
    while (size > MAX_SHOWN || (at[size] & 0xC0) == 0x80)
        if (size-- == 0)
            return gf_strdup("");
    return gf_format("%.*s", (int)size, at);
}
