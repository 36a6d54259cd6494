/* The sources of one target: those on the command line, and those chosen from a database. */
#ifndef GF_CC_PARTS_H
#define GF_CC_PARTS_H

#include "cc/recipe.h"
#include "cc/unit.h"

#define GF_HOW_TO_CHOOSE "choose one program with --only or --exclude"

/* The program, or one plugin. */
typedef struct gf_part {
    char *plugin; /* the file's name that dlopen() is given; NULL for the program */
    gf_units units;
} gf_part;

/* The program comes first. It starts zeroed. */
typedef GF_ARRAY(gf_part) gf_parts;

GF_MUST_USE bool gf_parts_load(const gf_recipe *recipe, gf_parts *parts, gf_error *error);
void gf_parts_clear(gf_parts *parts);

#endif
