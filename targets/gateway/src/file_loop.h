/* The file transport: req_NNNNNN in a folder, answered by res_NNNNNN. */
#ifndef GW_FILE_LOOP_H
#define GW_FILE_LOOP_H

#include <dirent.h>

#include "gate.h"

/* Serves the requests that are there now, in order. Returns whether there were any. */
bool gw_files_step(DIR *folder, gw_gate *gate);
/* Steps until `stop_fd` becomes readable. */
void gw_files_serve(DIR *folder, gw_gate *gate, int stop_fd);
/* Removes the requests that are there now, without running them. */
void gw_files_discard(DIR *folder);

#endif
