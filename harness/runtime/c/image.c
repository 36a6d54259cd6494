#include "harness/runtime/c/image.h"

#include <link.h>
#include <string.h>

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

gf_bytes gf_image_section(gf_bytes image, const char *name)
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

void gf_image_find_uses(gf_bytes image, const char *prefix, gf_offsets *uses)
{
    gf_bytes relocations = gf_image_section(image, ".rela.text"),
             symbols = gf_image_section(image, ".symtab"),
             names = gf_image_section(image, ".strtab"), wanted = gf_bytes_of(prefix);
    Elf64_Rela use;
    for (size_t at = 0; at + sizeof use <= relocations.size; at += sizeof use) {
        memcpy(&use, relocations.data + at, sizeof use);
        Elf64_Sym symbol = {0};
        gf_bytes bytes = slice(symbols, ELF64_R_SYM(use.r_info) * sizeof symbol, sizeof symbol);
        memcpy(&symbol, bytes.data, bytes.size);
        if (gf_bytes_equal(slice(names, symbol.st_name, wanted.size), wanted))
            GF_PUSH(uses, use.r_offset);
    }
}
