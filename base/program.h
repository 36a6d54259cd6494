/* Running a trusted program (a compiler, a symbolizer) to its end. User code goes to contain.h. */
#ifndef GF_PROGRAM_H
#define GF_PROGRAM_H

#include "base/error.h"
#include "base/text.h"

/* Runs `argv`, which a NULL ends, from PATH with `input` as its standard input. Its standard output
 * is appended to `output`, and its standard error dropped; with no `output` both are ours.
 * Any status but 0 is an error. */
GF_MUST_USE bool gf_program_run(char *const *argv, gf_bytes input, gf_text *output,
                                gf_error *error);
/* Whether it is on PATH. */
bool gf_program_exists(const char *program);

#endif
