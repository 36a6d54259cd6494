/* The live line on standard error. */
#ifndef GF_CLI_PROGRESS_H
#define GF_CLI_PROGRESS_H

#include "campaign/campaign.h"
#include "cli/options.h"

/* It starts zeroed but for `options`. Nothing is drawn unless standard error is a terminal. */
typedef struct gf_meter {
    const gf_options *options;
    double drawn; /* when, by gf_clock_now(); 0 while the line is clear */
} gf_meter;

/* `meter` is a gf_meter, so that this can be a plan's `on_progress`. */
void gf_meter_draw(void *meter, const gf_progress *progress);
void gf_meter_erase(gf_meter *meter);

#endif
