/* From options to the two engines: the scanner and the campaign. */
#ifndef GF_CLI_PHASE_H
#define GF_CLI_PHASE_H

#include "campaign/campaign.h"
#include "cli/options.h"
#include "harness/driver/driver.h"

/* Scans `paths` and records what was scanned. `root` may be NULL, and `deadline` 0. */
void gf_phase_scan(const gf_options *options, const gf_strings *paths, const char *root,
                   double deadline, gf_report *report);

/* A plan for the target that is the first operand. It borrows from `options`. */
gf_plan gf_phase_plan(const gf_options *options, unsigned phases);
/* Runs `plan` under a progress line, and merges what it learns into `report`. */
void gf_phase_run(const gf_options *options, const gf_plan *plan, gf_report *report);
/* The same for a command that drives one worker itself. */
gf_worker_plan gf_phase_worker(const gf_options *options, const char *variant);

#endif
