/* Where an exception handler leads, when that is outside the handler itself. */
#ifndef GF_HANDLER_H
#define GF_HANDLER_H

#include "scan/facts/flow.h"

/* These say "no such value" more often than "the check broke". */
bool gf_handler_expects_bad_value(const gf_node *handler);
/* The handler returns what otherwise comes only after a refusal, or only through a filter. */
bool gf_handler_skips_to_success(const gf_node *attempt, const gf_node *answer);
const gf_node *gf_handler_outcome_elsewhere(const gf_node *handler, const gf_node *exit);

#endif
