/* Plugins are linked into the target's own library, so that one set of counters, points and
 * symbols covers them. The host answers dlopen() and dlsym() from a table of what each defines. */
#ifndef GF_CC_PLUGINS_H
#define GF_CC_PLUGINS_H

#include "base/error.h"
#include "base/json.h"

/* Gives the symbols in a plugin's `objects` names of their own, holds its constructors back, and
 * adds its table to the C source `tables`. `program` is from gf_objects_define(). */
GF_MUST_USE bool gf_plugin_separate(const char *name, size_t number, const gf_strings *objects,
                                    const json_t *program, gf_text *tables, gf_error *error);

#endif
