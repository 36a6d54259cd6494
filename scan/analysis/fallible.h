/* Calls that fail by their result, as in C. */
#ifndef GF_FALLIBLE_H
#define GF_FALLIBLE_H

#include "scan/analysis/value.h"

/* The kinds of result that the call gives when it fails; 0 if that is not known. */
unsigned gf_call_failing_kinds(const gf_value *call);

#endif
