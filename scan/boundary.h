/* Which files of a project hold its boundary. */
#ifndef GF_BOUNDARY_H
#define GF_BOUNDARY_H

#include "scan/link/project.h"

/* Adds each file that resolves a grant, checks one or dispatches a tool, as findings name it. The
 * best of each of those three jobs come first, in turn. */
void gf_project_boundary(const gf_project *project, gf_strings *paths);

#endif
