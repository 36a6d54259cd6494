/* What `cc` was asked to build. */
#ifndef GF_RECIPE_H
#define GF_RECIPE_H

#include "base/error.h"
#include "base/memory.h"
#include "harness/runtime/c/record.h"

#define GF_OBJECTS_SUFFIX ".gfo"

typedef struct gf_plugin_choice {
    char *name;
    gf_strings patterns;
} gf_plugin_choice;

/* It starts zeroed. */
typedef struct gf_recipe {
    char *output;
    char *root; /* absolute */
    bool objects_only;
    gf_strings sources;
    gf_strings objects; /* folders made with -c */
    gf_strings flags;   /* all else, in order, for the compiler and the linker */
    char *database;     /* a compile_commands.json, or NULL; the rest choose among its entries */
    gf_strings only, excluded;
    GF_ARRAY(gf_plugin_choice) plugins;
} gf_recipe;

GF_MUST_USE bool gf_recipe_parse(char *const *arguments, size_t count, gf_recipe *recipe,
                                 gf_error *error);
void gf_recipe_clear(gf_recipe *recipe);

#endif
