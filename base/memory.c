#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 8000 };

struct gf_chunk {
    struct gf_chunk *next;
    size_t used, size;
    alignas(max_align_t) char data[];
};

static void *checked(void *block)
{
    if (block == NULL) {
        fputs("grantfence: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *gf_alloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *gf_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

char *gf_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *gf_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(size < 0 ? NULL : text);
}

void gf_string_replace(char **string, char *value)
{
    free(*string);
    *string = value;
}

void gf_strings_add(gf_strings *strings, const char *text)
{
    if (gf_strings_find(strings, text) < 0)
        GF_PUSH(strings, gf_strdup(text));
}

int gf_strings_find(const gf_strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return (int)i;
    return -1;
}

void gf_strings_clear(gf_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (gf_strings){0};
}

void *gf_arena_alloc(gf_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)-1 / 2)
        return checked(NULL);
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    struct gf_chunk *chunk = arena->chunks;
    if (chunk == NULL || chunk->size - chunk->used < bytes) {
        size_t room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        chunk = gf_resize(NULL, 1, sizeof *chunk + room);
        *chunk = (struct gf_chunk){.next = arena->chunks, .size = room};
        arena->chunks = chunk;
    }
    chunk->used += bytes;
    return memset(chunk->data + chunk->used - bytes, 0, bytes);
}

char *gf_arena_copy(gf_arena *arena, const void *data, size_t size)
{
    char *copy = gf_arena_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

void gf_arena_clear(gf_arena *arena)
{
    while (arena->chunks != NULL) {
        struct gf_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
}
