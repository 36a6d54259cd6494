/* Which scanned file a Python import means. */
#ifndef GF_IMPORTS_H
#define GF_IMPORTS_H

#include "scan/facts/project.h"

/* Lists each module under its path and under every dotted name that could import it. */
void gf_imports_index(gf_project *project);
/* `dotted` may start with dots. NULL for a module that was not scanned. */
gf_module *gf_imports_find(gf_project *project, const gf_module *importer, gf_bytes dotted);

#endif
