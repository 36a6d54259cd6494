/* Which files of a project hold its boundary. */
#ifndef GF_BOUNDARY_H
#define GF_BOUNDARY_H

#include "scan/facts/project.h"

/* Adds each file that names a grant, a permission check or a tool's dispatch, as findings name it.
 * Those that do so most often come first. */
void gf_project_boundary(const gf_project *project, gf_strings *paths);

#endif
