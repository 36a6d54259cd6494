/* The holes in a target's containment, which its policy or the user may ask for. */
#ifndef GF_MODEL_ALLOWANCE_H
#define GF_MODEL_ALLOWANCE_H

#include "base/memory.h"

/* What a worker is let reach. It starts zeroed. */
typedef struct gf_allowance {
    gf_strings env;   /* names of the caller's variables */
    gf_strings write; /* folders */
    gf_strings ports; /* TCP ports of loopback services, in decimal */
    bool network;     /* a server may run where the kernel cannot keep it to its own ports */
} gf_allowance;

#endif
