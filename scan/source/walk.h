/* Finding the files to scan. */
#ifndef GF_WALK_H
#define GF_WALK_H

#include "scan/scan.h"
#include "scan/syntax/parse.h"

typedef struct gf_source_file {
    char *path;   /* absolute */
    char *shown;  /* as findings name it */
    size_t named; /* how much of `path` the user gave */
    gf_source_language language;
    bool is_personal; /* a script of an app that has one user */
} gf_source_file;

typedef GF_ARRAY(gf_source_file) gf_source_files;

/* Adds each source file at or below `paths` once, sorted. The caller frees the strings. What cannot
 * be read goes in `report`. */
void gf_source_walk(const gf_strings *paths, const gf_scan_options *options, gf_source_files *files,
                    gf_report *report);

#endif
