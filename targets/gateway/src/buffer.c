#include "buffer.h"

#include <stdlib.h>
#include <string.h>

gw_text gw_text_of(const char *string)
{
    return (gw_text){string, strlen(string)};
}

bool gw_text_is(gw_text text, const char *string)
{
    return text.data != NULL && text.size == strlen(string) &&
           memcmp(text.data, string, text.size) == 0;
}

bool gw_buffer_add(gw_buffer *buffer, const char *data, size_t size)
{
    if (size == 0)
        return true;
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = 2 * buffer->capacity + size;
        char *grown = realloc(buffer->data, capacity);
        if (grown == NULL)
            return false;
        buffer->data = grown;
        buffer->capacity = capacity;
    }
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return true;
}

void gw_buffer_drop(gw_buffer *buffer, size_t first_bytes)
{
    buffer->size -= first_bytes;
    if (buffer->size > 0)
        memmove(buffer->data, buffer->data + first_bytes, buffer->size);
}

void gw_buffer_free(gw_buffer *buffer)
{
    free(buffer->data);
    *buffer = (gw_buffer){0};
}
