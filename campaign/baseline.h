/* The findings that a project already knows of, and what its runs have been checking. */
#ifndef GF_CAMPAIGN_BASELINE_H
#define GF_CAMPAIGN_BASELINE_H

#include "campaign/campaign.h"

typedef struct gf_baseline gf_baseline;

/* The caller frees the result of each. */
gf_baseline *gf_baseline_new(const char *path);
gf_baseline *gf_baseline_load(const char *path, gf_error *error);
void gf_baseline_free(gf_baseline *baseline);

void gf_baseline_fingerprints(const gf_baseline *baseline, gf_strings *fingerprints);
/* Writes the reproducers of the target called `label` (which may be NULL) into `folder`. */
GF_MUST_USE bool gf_baseline_unpack(const gf_baseline *baseline, const char *label,
                                    const char *folder, gf_strings *files, gf_error *error);
/* Sets `passed` and `reproducers` for that target. The caller releases them. */
void gf_baseline_compare(const gf_baseline *baseline, const char *label, gf_comparison *comparison);
/* Notes which entries `report` proves fixed: by a clean replay, or a whole scan of their file. */
void gf_baseline_observe(gf_baseline *baseline, const gf_report *report);

/* Moves the known findings of `report` to its list "known". A rule or transport that `command`
 * used to check and no longer does becomes an error. */
void gf_baseline_apply(gf_baseline *baseline, const char *command, gf_report *report);
/* Adds the findings of `report`, drops the entries proved fixed, saves, and then applies. */
void gf_baseline_update(gf_baseline *baseline, const char *command, gf_report *report);

#endif
