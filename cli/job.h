/* A reporting command from start to end: the run, the baseline and the earlier commit. */
#ifndef GF_JOB_H
#define GF_JOB_H

#include "cli/command.h"

/* Whatever goes wrong is among the errors of `report`. */
void gf_job_run(const gf_command *command, gf_options *options, gf_report *report);

#endif
