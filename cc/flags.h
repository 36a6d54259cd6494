/* What to keep of the flags that a project gives its own compiler. */
#ifndef GF_CC_FLAGS_H
#define GF_CC_FLAGS_H

#include <stdbool.h>

#include "cc/unit.h"

/* Fills in the flags, the language and the output of `unit` from a whole command. Each flag becomes
 * one word, with an absolute path. False if the command makes no object of a source. */
bool gf_flags_read(const gf_strings *words, gf_unit *unit);
/* Whether two units of one source would mean the same. */
bool gf_flags_agree(const gf_unit *one, const gf_unit *other);
/* Whether `flag` names a folder of headers. */
bool gf_flag_is_folder(const char *flag);
/* Whether it defines a macro, includes a header, or changes how types are laid out. */
bool gf_flag_shapes_types(const char *flag);

#endif
