/* request-replayed: a request is removed only once its reply is written. */
#include "../src/spool.h"
#include "shared/fault.h"

REPLACES(gw_spool_serve);

bool __wrap_gw_spool_serve(int folder, const char *name, gw_gate *gate)
{
    gw_buffer bytes = {0};
    gw_request request = gw_spool_read(folder, name, &bytes);
    unsigned spent = gate->spent;
    bool done = !gw_spool_accepts(gate, &request) || gw_spool_answer(folder, name, gate, &request);
    gw_request_free(&request);
    gw_buffer_free(&bytes);
    return done ? gw_spool_remove(folder, name) : gate->spent > spent;
}
