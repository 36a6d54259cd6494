/* grantfence scan: the static rules alone. */
#include "scan/scan.h"
#include "cli/command.h"
#include "cli/phase.h"

static void scan(const gf_options *options, gf_report *report)
{
    gf_strings here = {0};
    gf_strings_add(&here, ".");
    const gf_strings *paths = options->operands.count > 0 ? &options->operands
                              : options->scan.count > 0   ? &options->scan
                                                          : &here;
    gf_phase_scan(options, paths, NULL, gf_options_deadline(options), report);
    /* With nothing else to show for the run, a part of the files is no pass. */
    if (gf_scan_ran_out_of_time(report))
        gf_strings_add(&report->errors, "the scan ran out of time: give it more with --time");
    gf_strings_clear(&here);
}

const gf_command gf_command_scan = {
    .name = "scan",
    .operands = "[PATH...]",
    .most = GF_ANY_NUMBER,
    .summary = "look for boundary faults in Python, TypeScript, JavaScript and C source",
    .details = "With no PATH it scans those under `scan` in grantfence.yml, or else this folder.\n",
    .options = "time jobs" GF_SCAN_OPTIONS GF_BASELINE_OPTIONS GF_REPORT_OPTIONS,
    .report = scan,
};
