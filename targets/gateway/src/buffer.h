/* Bytes: borrowed, and owned. */
#ifndef GW_BUFFER_H
#define GW_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

/* Borrowed bytes. A NUL among them is a byte like any other. */
typedef struct gw_text {
    const char *data;
    size_t size;
} gw_text;

/* Owned bytes. All zero is an empty buffer. */
typedef struct gw_buffer {
    char *data;
    size_t size;
    size_t capacity;
} gw_buffer;

gw_text gw_text_of(const char *string);
bool gw_text_is(gw_text text, const char *string);

/* False, with nothing changed, when memory runs out. */
bool gw_buffer_add(gw_buffer *buffer, const char *data, size_t size);
void gw_buffer_drop(gw_buffer *buffer, size_t first_bytes);
void gw_buffer_free(gw_buffer *buffer);

#endif
