#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_room(gf_text *text, size_t size)
{
    if (text->data == NULL || text->size + size >= text->capacity) {
        text->capacity = (text->size + size) * 2 + 256;
        text->data = gf_resize(text->data, text->capacity, 1);
    }
    text->size += size;
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void gf_text_append(gf_text *text, const void *data, size_t size)
{
    char *room = make_room(text, size);
    if (size > 0)
        memcpy(room, data, size);
}

void gf_text_add(gf_text *text, const char *string)
{
    gf_text_append(text, string, strlen(string));
}

void gf_text_printf(gf_text *text, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    if (size >= 0)
        vsnprintf(make_room(text, (size_t)size), (size_t)size + 1, format, again);
    va_end(again);
    va_end(arguments);
}

void gf_text_join(gf_text *text, const char *separator, const char *item)
{
    if (text->size > 0)
        gf_text_add(text, separator);
    gf_text_add(text, item);
}

void gf_text_replace(gf_text *text, gf_bytes bytes, const char *from, const char *to)
{
    const char *at = bytes.data, *end = bytes.data + bytes.size, *hit = NULL;
    while ((hit = memmem(at, (size_t)(end - at), from, strlen(from))) != NULL) {
        gf_text_append(text, at, (size_t)(hit - at));
        gf_text_add(text, to);
        at = hit + strlen(from);
    }
    gf_text_append(text, at, (size_t)(end - at));
}

void gf_text_escape(gf_text *text, gf_bytes bytes)
{
    make_room(text, 0);
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (byte == '\\')
            gf_text_add(text, "\\\\");
        else if (byte < ' ' || byte > '~')
            gf_text_printf(text, "\\x%02x", byte);
        else
            gf_text_append(text, &byte, 1);
    }
}

bool gf_text_unescape(gf_text *text, gf_bytes escaped)
{
    const unsigned char *in = (const unsigned char *)escaped.data;
    for (size_t i = 0; i < escaped.size; i++) {
        unsigned char byte = in[i];
        size_t left = escaped.size - i;
        if (byte == '\\' && left > 1 && in[i + 1] == '\\') {
            i++;
        } else if (byte == '\\') {
            if (left < 4 || in[i + 1] != 'x' || !isxdigit(in[i + 2]) || !isxdigit(in[i + 3]))
                return false;
            byte = (unsigned char)strtoul((char[]){(char)in[i + 2], (char)in[i + 3], 0}, NULL, 16);
            i += 3;
        }
        gf_text_append(text, &byte, 1);
    }
    return true;
}

/* The length of the character at `data`, or 0 if it is not valid UTF-8. */
static size_t decode(const char *data, size_t size, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)data[0];
    size_t length = first < 0x80 ? 1 : first < 0xc0 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (length == 0 || length > size || first > 0xf4)
        return 0;
    *code = length == 1 ? first : first & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((data[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (data[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool steers(uint32_t code)
{
    bool control = (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || reorders;
}

void gf_text_sanitize(gf_text *text, const char *string)
{
    make_room(text, 0);
    for (size_t left = strlen(string); left > 0;) {
        uint32_t code = 0;
        size_t length = decode(string, left, &code);
        if (length == 0 || steers(code)) {
            length = 1;
            gf_text_printf(text, "\\x%02x", (unsigned char)*string);
        } else {
            gf_text_append(text, string, length);
        }
        string += length;
        left -= length;
    }
}

void gf_text_quote(gf_text *text, gf_bytes bytes)
{
    size_t plain = 0;
    gf_text_add(text, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        gf_text_append(text, bytes.data + plain, i - plain);
        gf_text_printf(text, byte < ' ' ? "\\u%04x" : "\\%c", byte);
        plain = i + 1;
    }
    gf_text_append(text, bytes.data + plain, bytes.size - plain);
    gf_text_add(text, "\"");
}

void gf_text_shell_word(gf_text *text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=:,./@%";
    const char *quote = *word != '\0' && word[strspn(word, plain)] == '\0' ? "" : "'";
    gf_text_add(text, quote);
    gf_text_replace(text, gf_bytes_of(word), "'", "'\\''");
    gf_text_add(text, quote);
}

gf_bytes gf_text_bytes(const gf_text *text)
{
    return (gf_bytes){text->data ? text->data : "", text->size};
}

char *gf_text_take(gf_text *text)
{
    make_room(text, 0);
    char *data = text->data;
    *text = (gf_text){0};
    return data;
}

void gf_text_clear(gf_text *text)
{
    free(text->data);
    *text = (gf_text){0};
}

gf_bytes gf_bytes_of(const char *string)
{
    return (gf_bytes){string, strlen(string)};
}

gf_bytes gf_bytes_copy(gf_arena *arena, gf_bytes bytes)
{
    return (gf_bytes){gf_arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

bool gf_bytes_equal(gf_bytes left, gf_bytes right)
{
    return left.size == right.size && (left.size == 0 || !memcmp(left.data, right.data, left.size));
}

bool gf_bytes_contain(gf_bytes bytes, const char *needle)
{
    return bytes.size > 0 && memmem(bytes.data, bytes.size, needle, strlen(needle)) != NULL;
}

bool gf_bytes_are_text(gf_bytes bytes)
{
    for (size_t i = 0, length = 0; i < bytes.size; i += length) {
        uint32_t code = 0;
        length = decode(bytes.data + i, bytes.size - i, &code);
        if (length == 0 || code == 0)
            return false;
    }
    return true;
}

uint64_t gf_hash(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}
