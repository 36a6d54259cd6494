/* Commands for clang and the binary utilities, as lists of words. */
#ifndef GF_CC_CLANG_H
#define GF_CC_CLANG_H

#include "base/error.h"
#include "base/json.h"
#include "cc/unit.h"

/* Adds the words that spaces separate in `words`. */
void gf_words_add(gf_strings *command, const char *words);
void gf_words_copy(gf_strings *command, const gf_strings *words);
/* Runs `command` by gf_program_run(), and clears it. */
GF_MUST_USE bool gf_words_run(gf_strings *command, gf_text *output, gf_error *error);

/* The start of a command. */
gf_strings gf_clang_command(void);
/* Says which language the sources that follow are in. */
void gf_clang_add_language(gf_strings *command, gf_unit_language language);
bool gf_clang_takes(const char *flag, gf_unit_language language);

/* Sets each global symbol that `objects` define in the JSON object `symbols`, to nm's letter. */
GF_MUST_USE bool gf_objects_define(const gf_strings *objects, json_t *symbols, gf_error *error);

#endif
