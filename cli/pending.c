/* Honest refusals, for a build that lacks the campaign or the scanner. */
#include "campaign/campaign.h"
#include "scan/scan.h"

#ifndef GF_HAVE_gf_campaign
void gf_campaign_run(const gf_plan *plan, gf_report *report)
{
    (void)plan;
    gf_strings_add(&report->errors, "this build cannot run targets");
}
#endif

#ifndef GF_HAVE_gf_scan
bool gf_scan_available(void)
{
    return false;
}

void gf_scan(const gf_strings *paths, const gf_scan_options *options, gf_report *report)
{
    (void)paths;
    (void)options;
    gf_strings_add(&report->errors, "this build has no scanner");
}

void gf_scan_confirm(gf_report *report)
{
    (void)report;
}
#endif
