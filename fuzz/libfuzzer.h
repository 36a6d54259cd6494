/* libFuzzer, as a library in the job's process. The target runs elsewhere, so nothing that it does
 * can end the search. */
#ifndef GF_LIBFUZZER_H
#define GF_LIBFUZZER_H

#include "harness/search/search.h"

/* Ends the process when the search is over. */
void gf_libfuzzer_run(gf_search *search);

#endif
