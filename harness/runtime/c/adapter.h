/* Reading `gf_adapter` from a library that may have been built with another release's header. */
#ifndef GF_RUNTIME_C_ADAPTER_H
#define GF_RUNTIME_C_ADAPTER_H

#include "grantfence.h"

/* `symbol` is what dlsym() gave. Members that the library's struct lacks are NULL in the copy. */
gf_target gf_adapter_copy(const void *symbol);

#endif
