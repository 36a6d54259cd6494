/* AFL++. The job starts afl-fuzz and is its persistent fork server, so the target runs in the same
 * worker, and is judged in the same way, as under libFuzzer. */
#ifndef GF_AFL_H
#define GF_AFL_H

#include "harness/search/search.h"

#define GF_AFL_PROGRAM "afl-fuzz"

void gf_afl_run(gf_search *search);

#endif
