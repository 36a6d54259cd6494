/* Building a C target: a folder with one shared library for each sanitizer variant.
 *
 *   my.gf/fuzz.so, race.so, built.json      a target
 *   my.gfo/fuzz/, race/, built.json         objects, from -c
 *
 * built.json is removed first and written last, so a folder that has it is whole. */
#ifndef GF_CC_H
#define GF_CC_H

#include "base/error.h"
#include "base/memory.h"

#define GF_CC_OPERANDS "-o FOLDER INPUT..."

/* What `cc --help` prints below the usage. */
extern const char gf_cc_help[];

/* Runs the command on the `count` arguments after "cc". `home` is lib/grantfence. The compiler's
 * messages go to standard error. */
GF_MUST_USE bool gf_cc_run(const char *home, char *const *arguments, size_t count, gf_error *error);

#endif
