/* Starting afl-fuzz so that it needs no change to the system's settings. */
#ifndef GF_AFL_START_H
#define GF_AFL_START_H

#include <sys/types.h>

#include "harness/search/search.h"

/* Its relay will find `socket` as GF_AFL_SOCKET. It dies with this process. -1 on failure. */
pid_t gf_afl_start(const gf_search *search, size_t map_size, int socket, gf_error *error);
/* Fills `error` with `what` and the last that afl-fuzz printed. Returns false. */
bool gf_afl_blame(const gf_search *search, const char *what, gf_error *error);

#endif
