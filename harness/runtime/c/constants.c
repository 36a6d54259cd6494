#include "harness/runtime/c/constants.h"

#include <string.h>

#include "harness/runtime/c/image.h"

enum { SHORTEST = 2, LONGEST = 40, CONSTANTS_MAX = 2048 };

/* The sanitizers add type names in quotes, "<string literal>", the names of source files and
 * descriptions of stack frames; sentences and formats are no use to a fuzzer either. */
static bool is_useful(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] <= ' ' || text[i] > '~' || strchr("'%", text[i]) != NULL)
            return false;
    return length >= SHORTEST && length <= LONGEST && strcmp(text + length - 2, ".c") != 0 &&
           strcmp(text + length - 2, ".h") != 0;
}

void gf_constants_collect(gf_bytes image, gf_strings *constants)
{
    gf_bytes data = gf_image_section(image, ".rodata");
    for (size_t at = 0; at < data.size && constants->count < CONSTANTS_MAX;) {
        size_t length = strnlen(data.data + at, data.size - at);
        if (at + length < data.size && is_useful(data.data + at, length))
            gf_strings_add(constants, data.data + at);
        at += length + 1;
    }
}
