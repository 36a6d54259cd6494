/* A fault defines __wrap_f, which the linker puts in place of the gateway's f in every other file.
 * __real_f is the original. */
#ifndef GATEWAY_FAULT_H
#define GATEWAY_FAULT_H

#include "../../src/gateway.h"

/* Declares both with the type of the original, so that the compiler checks them. */
#define REPLACES(function) extern __typeof__(function) __wrap_##function, __real_##function

#endif
