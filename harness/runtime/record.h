/* What the bindings record, besides what grantfence.h lets an adapter. */
#ifndef GF_RUNTIME_RECORD_H
#define GF_RUNTIME_RECORD_H

#include "grantfence.h"

/* An exception escaped from the target's own code, as opposed to the adapter's: a `crash`. */
void gf_record_crash(const char *summary, const char *path, unsigned line, const char *traceback);

#endif
