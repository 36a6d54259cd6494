#include "harness/runtime/c/constants.h"

#include <link.h>
#include <string.h>

enum { SHORTEST = 2, LONGEST = 40, CONSTANTS_MAX = 2048 };

/* Empty unless all of it lies in the image. */
static gf_bytes slice(gf_bytes image, uint64_t offset, uint64_t size)
{
    if (offset > image.size || size > image.size - offset)
        return gf_bytes_of("");
    return (gf_bytes){image.data + offset, size};
}

static ElfW(Shdr) section_at(gf_bytes image, const ElfW(Ehdr) * header, size_t index)
{
    ElfW(Shdr) section = {0};
    gf_bytes bytes = slice(image, header->e_shoff + index * sizeof section, sizeof section);
    memcpy(&section, bytes.data, bytes.size);
    return section;
}

static gf_bytes find_section(gf_bytes image, const char *name)
{
    ElfW(Ehdr) header = {0};
    gf_bytes bytes = slice(image, 0, sizeof header);
    memcpy(&header, bytes.data, bytes.size);
    uint64_t names = section_at(image, &header, header.e_shstrndx).sh_offset;
    gf_bytes wanted = {name, strlen(name) + 1};
    for (size_t i = 0; i < header.e_shnum; i++) {
        ElfW(Shdr) section = section_at(image, &header, i);
        if (gf_bytes_equal(slice(image, names + section.sh_name, wanted.size), wanted))
            return slice(image, section.sh_offset, section.sh_size);
    }
    return gf_bytes_of("");
}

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
    gf_bytes data = find_section(image, ".rodata");
    for (size_t at = 0; at < data.size && constants->count < CONSTANTS_MAX;) {
        size_t length = strnlen(data.data + at, data.size - at);
        if (at + length < data.size && is_useful(data.data + at, length))
            gf_strings_add(constants, data.data + at);
        at += length + 1;
    }
}
