/* Calls that undo one another. */
#ifndef GF_OPPOSITE_H
#define GF_OPPOSITE_H

#include "scan/facts/flow.h"

/* Whether two calls are alike but for their opposite verbs, and change what someone may do. */
bool gf_are_opposites(const gf_node *swap, const gf_node *undo);
bool gf_has_opposite(const gf_node *call);

#endif
