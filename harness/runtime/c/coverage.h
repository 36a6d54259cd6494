/* The counters that clang puts in a target, and where each is in the source. */
#ifndef GF_RUNTIME_C_COVERAGE_H
#define GF_RUNTIME_C_COVERAGE_H

#include "base/text.h"
#include "harness/runtime/binding.h"

/* Gives `binding` the counters of the library that was loaded last, if it has any.
 * `image` is its file. `root` must last as long as the binding. */
void gf_counters_bind(gf_binding *binding, gf_bytes image, const char *root);

/* An instrumented library calls these as it is loaded. */
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);

#endif
