/* Where a report goes: the formats and files that were asked for, and the terminal. */
#ifndef GF_OUTPUT_H
#define GF_OUTPUT_H

#include "cli/options.h"
#include "reports/format.h"

/* Refuses, before any work is done, what could not be written after it. */
GF_MUST_USE bool gf_output_check(const gf_options *options, gf_error *error);
/* Writes `report` everywhere, and its errors to standard error too. A failure to write becomes
 * one more of its errors. */
void gf_output_deliver(const gf_options *options, gf_report *report);
/* How text for standard output should look. */
gf_style gf_output_style(const gf_options *options);
/* Prints "grantfence: MESSAGE" on standard error. */
void gf_output_complain(const char *message);

#endif
