/* How deep a file is nested, told from its tokens at a small part of the cost of a parse. */
#ifndef GF_NESTING_H
#define GF_NESTING_H

#include "scan/syntax/parse.h"

/* The line at which brackets, blocks, `else if` arms or a row of operators have gone past
 * GF_MAX_NESTING, or 0. It counts no more levels than the syntax tree has. A NUL ends `source`. */
unsigned gf_nesting_excess(gf_source_language language, const char *source);

#endif
