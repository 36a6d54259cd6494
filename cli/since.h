/* --since: which findings an earlier commit already had. */
#ifndef GF_SINCE_H
#define GF_SINCE_H

#include "campaign/campaign.h"
#include "campaign/tree.h"
#include "cli/command.h"

/* Unpacks the earlier commit, if the command's targets can be run on one. Close `tree` anyway. */
GF_MUST_USE bool gf_since_open(const gf_command *command, const gf_options *options, gf_tree *tree,
                               gf_error *error);
/* Scans and replays on `tree`. Leaves the introduced findings in `report`, moves the rest to its
 * list "older", and lists under "fixed" those that only the tree has. */
void gf_since_compare(const gf_options *options, const gf_tree *tree, gf_report *report);

/* Gives `plan` the target as it is in `tree`: to compare with, or if it is `comparing`, to run. The
 * caller frees `comparison.target`. */
GF_MUST_USE bool gf_since_prepare(const gf_tree *tree, gf_plan *plan, gf_error *error);

#endif
