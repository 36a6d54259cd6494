/* The one place that allocates. Nothing here returns NULL: without memory the process aborts. */
#ifndef GF_MEMORY_H
#define GF_MEMORY_H

#include <stddef.h>

#define GF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. Release all of these with free(). */
__attribute__((returns_nonnull)) void *gf_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *gf_resize(void *block, size_t count, size_t size);
/* Passes NULL through. */
char *gf_strdup(const char *text);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *gf_format(const char *format, ...);
/* Frees `*string`, and puts `value` there. */
void gf_string_replace(char **string, char *value);

/* A growing array. It starts zeroed, and its owner frees `items`. */
#define GF_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

#define GF_PUSH(array, ...)                                                                        \
    do {                                                                                           \
        if ((array)->count == (array)->capacity) {                                                 \
            (array)->capacity = (array)->capacity * 2 + 8;                                         \
            (array)->items = gf_resize((array)->items, (array)->capacity, sizeof *(array)->items); \
        }                                                                                          \
        (array)->items[(array)->count] = (__VA_ARGS__);                                            \
        (array)->count++;                                                                          \
    } while (0)

/* Past the last item. An empty array may have no storage to count from. */
#define GF_END(array) ((array)->count > 0 ? (array)->items + (array)->count : (array)->items)

/* Strings that the array owns. */
typedef GF_ARRAY(char *) gf_strings;

/* Adds a copy of `text`, unless it is there already. */
void gf_strings_add(gf_strings *strings, const char *text);
/* The index of `text`, or -1. */
int gf_strings_find(const gf_strings *strings, const char *text);
void gf_strings_clear(gf_strings *strings);

/* Many small blocks with one lifetime. It starts zeroed. */
typedef struct gf_arena {
    struct gf_chunk *chunks;
} gf_arena;

/* Zeroed, and aligned for any type. */
__attribute__((returns_nonnull)) void *gf_arena_alloc(gf_arena *arena, size_t count, size_t size);
/* A copy of `size` bytes, with a NUL after them. */
__attribute__((returns_nonnull)) char *gf_arena_copy(gf_arena *arena, const void *data,
                                                     size_t size);
void gf_arena_clear(gf_arena *arena);

#endif
