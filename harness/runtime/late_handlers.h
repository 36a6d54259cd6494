/* Some gateways answer first, and run the handler afterwards on another thread or task. A step
 * then lasts until its granted requests have run, and long enough for any others to. */
#ifndef GF_RUNTIME_LATE_HANDLERS_H
#define GF_RUNTIME_LATE_HANDLERS_H

#include "harness/runtime/context.h"

/* For a step whose adapter's function has returned. */
void gf_late_handlers_await(const gf_context *context, unsigned step);
/* For a binding that must keep a loop running meanwhile: whether the step should go on, `waited`
 * seconds after that. `awaited` starts false, and is this function's. */
bool gf_late_handlers_are_due(const gf_context *context, unsigned step, double waited,
                              bool *awaited);

#endif
