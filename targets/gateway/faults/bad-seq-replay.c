/* request-replayed: `seq` is checked only after dispatch, and a bad one skips the removal. */
#include "../src/spool.h"
#include "shared/fault.h"

REPLACES(gw_spool_serve);

bool __wrap_gw_spool_serve(int folder, const char *name, gw_gate *gate)
{
    gw_buffer bytes = {0};
    gw_request request = gw_spool_read(folder, name, &bytes);
    unsigned spent = gate->spent;
    bool done = true;
    if (gw_gate_authenticates(gate, &request) && request.well_formed && request.sequence != NULL) {
        gw_spool_answer(folder, name, gate, &request);
        done = json_is_integer(request.sequence);
    }
    gw_request_free(&request);
    gw_buffer_free(&bytes);
    return done ? gw_spool_remove(folder, name) : gate->spent > spent;
}
