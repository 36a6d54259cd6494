/* Calls that run a tool which the caller chose. */
#ifndef GF_DISPATCH_H
#define GF_DISPATCH_H

#include "scan/analysis/slice.h"

/* The lookup, by a key that is no constant, of the function that a call runs; else NULL. */
const gf_value *gf_call_lookup(const gf_value *call);
/* Whether it is such a call, a call through a command's record, or one named for running a tool. */
bool gf_call_runs_tool(const gf_value *call);

#endif
