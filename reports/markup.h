/* Writing XML and HTML so that text can only ever be text. */
#ifndef GF_MARKUP_H
#define GF_MARKUP_H

#include "base/text.h"

/* Adds `pattern`, with each %s replaced by the next string, escaped for an element or a quoted
 * attribute. NULL is empty. Numbers go through gf_text_printf(). */
__attribute__((format(printf, 2, 3))) void gf_markup(gf_text *out, const char *pattern, ...);

#endif
