/* Folders for what a run leaves about. */
#ifndef GF_BASE_SCRATCH_H
#define GF_BASE_SCRATCH_H

#include "base/error.h"

/* Makes a private folder with home/, tmp/ and work/ in it, in memory if there is room. Its path is
 * short enough for Unix sockets a few folders down. The caller removes it and frees the path. If
 * the calling process is killed first, a later call removes it. */
char *gf_scratch_make(gf_error *error);

#endif
