/* "Did you mean": the error for a name that is not one of a known few. */
#ifndef GF_NEAREST_H
#define GF_NEAREST_H

#include "harness/support/error.h"

/* Says that `word` is an unknown `kind`, and offers the nearest of the space-separated `names`,
 * or all of them if none is near. Returns false. */
bool gf_fail_unknown(gf_error *error, const char *kind, const char *word, const char *names);

#endif
