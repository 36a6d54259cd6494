/* One request file and its reply. The sandbox can write to the folder, so nothing in it is
 * trusted. `folder` is a descriptor, and `name` is req_ and digits. */
#ifndef GW_SPOOL_H
#define GW_SPOOL_H

#include "gate.h"

#define GW_REQUEST_PREFIX "req_"

/* Reads the request into `bytes`, which the caller frees. What cannot be read is malformed. */
gw_request gw_spool_read(int folder, const char *name, gw_buffer *bytes);
bool gw_spool_remove(int folder, const char *name);
/* Whether a request is run and answered at all, or dropped in silence. */
bool gw_spool_accepts(gw_gate *gate, const gw_request *request);
/* Dispatches `request`. False if the reply could not be written. */
bool gw_spool_answer(int folder, const char *name, gw_gate *gate, gw_request *request);

/* All of the above. False if the file could not be removed, and so was not run. */
bool gw_spool_serve(int folder, const char *name, gw_gate *gate);

#endif
