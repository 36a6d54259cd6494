#include "scan/source/read.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

enum { MAX_ENCODING = 32, MAX_SHOWN = 200, MAX_UTF8_BYTES = 4, MAX_MEAN_LINE = 300 };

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

/* Python writes latin-1 or latin_1 where iconv knows LATIN1. */
static void respell_encoding(char *name)
{
    bool joins = strncasecmp(name, "latin", 5) == 0;
    char *out = name;
    for (const char *in = name; *in != '\0'; in++)
        if (!joins || (*in != '-' && *in != '_'))
            *out++ = (char)(*in == '_' ? '-' : *in);
    *out = '\0';
}

static bool decode(gf_text *text, const char *encoding, gf_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return gf_fail(error, "its encoding, %s, is unknown", encoding);
    size_t left = text->size, room = text->size * MAX_UTF8_BYTES;
    char *buffer = gf_resize(NULL, room + 1, 1), *in = text->data, *out = buffer;
    bool decoded = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    text->size = 0;
    gf_text_append(text, buffer, (size_t)(out - buffer));
    iconv_close(converter);
    free(buffer);
    return decoded || gf_fail(error, "it is not valid %s", encoding);
}

static bool normalise(gf_text *text, gf_source_language language, gf_error *error)
{
    char encoding[MAX_ENCODING] = "UTF-8";
    bool marked = strncmp(text->data, "\xEF\xBB\xBF", 3) == 0;
    if (strncmp(text->data, "\xFF\xFE", 2) == 0 || strncmp(text->data, "\xFE\xFF", 2) == 0)
        snprintf(encoding, sizeof encoding, "UTF-16");
    else if (!marked && language == GF_SOURCE_PYTHON &&
             find_declared_encoding(text->data, encoding))
        respell_encoding(encoding);
    if (!decode(text, encoding, error))
        return false;

    size_t used = 0;
    for (size_t i = marked ? 3 : 0; i < text->size; i++)
        if (text->data[i] != '\r' || text->data[i + 1] != '\n')
            text->data[used++] = (char)(text->data[i] == '\r' ? '\n' : text->data[i]);
    text->data[text->size = used] = '\0';
    text->data = gf_resize(text->data, text->capacity = used + 1, 1);
    return strlen(text->data) == text->size || gf_fail(error, "it holds NUL bytes, so is not text");
}

/* A minifier leaves few lines, and a compiler or a bundler its own marks. */
static bool is_generated(const gf_text *text)
{
    static const char *const marks[] = {"\n//# sourceMappingURL=", "function __webpack_require__(",
                                        "\nvar __commonJS = ", "\nvar __defProp = "};
    size_t lines = 1;
    for (const char *at = text->data; (at = strchr(at, '\n')) != NULL; at++)
        lines++;
    bool found = text->size / lines > MAX_MEAN_LINE && text->size > MAX_MEAN_LINE * 8;
    for (size_t i = 0; i < GF_COUNT(marks); i++)
        found = found || strstr(text->data, marks[i]) != NULL;
    return found;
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

gf_source_status gf_source_read(const char *path, gf_source_language language, gf_text *text,
                                gf_error *error)
{
    struct stat status;
    bool is_there = stat(path, &status) == 0;
    if (is_there && (!S_ISREG(status.st_mode) || status.st_size > GF_MAX_SOURCE_BYTES)) {
        (void)(S_ISREG(status.st_mode)
                   ? gf_fail(error, "it is larger than %d MiB", GF_MAX_SOURCE_BYTES >> 20)
                   : gf_fail(error, "it is not a regular file"));
        return GF_SOURCE_SKIPPED;
    }
    if (!gf_file_read(path, GF_MAX_SOURCE_BYTES, text, error))
        return GF_SOURCE_UNREADABLE;
    if (text->size == 0)
        return GF_SOURCE_READ;
    if (!normalise(text, language, error))
        return GF_SOURCE_SKIPPED;
    if (language == GF_SOURCE_C)
        blank_policies(text->data);
    if (language >= GF_SOURCE_TYPESCRIPT && is_generated(text) &&
        !gf_fail(error, "it is a bundle, or minified"))
        return GF_SOURCE_GENERATED;
    return GF_SOURCE_READ;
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
