/* Which calls decide on a permission, told by what their answers lead to and not by their names. */
#ifndef GF_GATE_H
#define GF_GATE_H

#include "scan/facts/flow.h"

/* Whether `branch` ends by telling a caller that something is not permitted. */
bool gf_turns_away(const gf_node *branch);
/* Flags each call whose answer picks between such a branch and another, and sets the `gate` of
 * the function that it calls. */
void gf_project_find_gates(gf_project *project);

#endif
