/* Short lists of names with spaces between, and the error for a name that is not in one. */
#ifndef GF_NEAREST_H
#define GF_NEAREST_H

#include "base/error.h"

/* `words` may be NULL. */
bool gf_words_have(const char *words, const char *word);

/* Says that `word` is an unknown `kind`, and offers the nearest of the space-separated `names`,
 * or all of them if none is near. Returns false. */
bool gf_fail_unknown(gf_error *error, const char *kind, const char *word, const char *names);

#endif
