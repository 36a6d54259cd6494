/* Where a binding records the target's comparisons. Any thread may call in. */
#ifndef GF_COMPARISONS_H
#define GF_COMPARISONS_H

#include "harness/runtime/protocol/event_buffer.h"

/* Where they go, or NULL in a run that wants none. Global, since every comparison tests it. */
extern gf_event_buffer *volatile gf_comparisons_buffer;

/* Starts a run's record, or with NULL ends it. */
void gf_comparisons_trace(gf_event_buffer *buffer);
/* Each leaves out what the run has recorded already, and all but the first few of one site. */
void gf_compared_texts(uint32_t site, gf_comparison_kind kind, gf_bytes found, gf_bytes wanted,
                       bool fixed);
void gf_compared_numbers(uint32_t site, uint64_t found, uint64_t wanted, bool fixed);

#endif
