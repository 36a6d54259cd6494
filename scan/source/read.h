/* A source file's text. */
#ifndef GF_READ_H
#define GF_READ_H

#include "base/error.h"
#include "base/text.h"

enum { GF_MAX_SOURCE_BYTES = 4 << 20 };

/* Gives UTF-8 with no byte-order mark and a line feed after each line, whatever the file's mark
 * or coding comment says it is. The error does not name the file. */
GF_MUST_USE bool gf_source_read(const char *path, gf_text *text, gf_error *error);
/* That line, from 1, without its indentation. The caller frees it. */
char *gf_source_line(gf_bytes source, unsigned line);

#endif
