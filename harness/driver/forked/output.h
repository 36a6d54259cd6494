/* Reading what a process has printed and how it ended, for a message. */
#ifndef GF_DRIVER_FORKED_OUTPUT_H
#define GF_DRIVER_FORKED_OUTPUT_H

#include "base/text.h"

/* Replaces `text` with what the file `log` has been given since the last call. */
void gf_log_take(int log, gf_text *text);
/* "was killed by SIGSEGV" */
void gf_status_describe(int status, gf_text *text);
/* Adds the last lines of `output`. */
void gf_output_tail(gf_bytes output, gf_text *text);
/* If `evidence` shows that a guard stopped the target, adds the way out. */
void gf_output_hint(const char *evidence, gf_text *text);
/* Both, on a new line. */
void gf_output_quote(gf_bytes output, gf_text *text);

#endif
