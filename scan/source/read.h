/* A source file's text. */
#ifndef GF_READ_H
#define GF_READ_H

#include "base/error.h"
#include "base/text.h"
#include "scan/source/language.h"

enum { GF_MAX_SOURCE_BYTES = 4 << 20 };

typedef enum gf_source_status {
    GF_SOURCE_READ,
    GF_SOURCE_SKIPPED,   /* too large, or not text */
    GF_SOURCE_GENERATED, /* a bundle, or minified */
    GF_SOURCE_UNREADABLE,
} gf_source_status;

/* Gives UTF-8 with no byte-order mark and a line feed after each line, whatever the file's mark
 * or coding comment says it is. Any other status fills `error`. */
GF_MUST_USE gf_source_status gf_source_read(const char *path, gf_source_language language,
                                            gf_text *text, gf_error *error);
/* That line, from 1, without its indentation. The caller frees it. */
char *gf_source_line(gf_bytes source, unsigned line);

#endif
