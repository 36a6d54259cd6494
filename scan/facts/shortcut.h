/* Memos that are told by their shape alone: an early answer out of something that lasts, which the
 * rest of the function then fills. */
#ifndef GF_SHORTCUT_H
#define GF_SHORTCUT_H

#include "scan/facts/memo.h"

/* Whether `decision` returns what an earlier call stored through a pointer, a file or a cache's
 * own functions. */
bool gf_shortcut_at(const gf_node *decision, gf_memo *memo);
/* Whether `use` tests a flag and raises it in one step, as `done++` does. */
bool gf_shortcut_flag_at(const gf_node *use, gf_memo *memo);

#endif
