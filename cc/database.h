/* A project's compile_commands.json, as CMake, Meson and Bear write it. */
#ifndef GF_CC_DATABASE_H
#define GF_CC_DATABASE_H

#include "base/error.h"
#include "cc/unit.h"

/* Adds a unit for each entry that compiles a source, in any language. */
GF_MUST_USE bool gf_database_read(const char *path, gf_units *units, gf_error *error);

#endif
