/* What a baseline holds, for the two files that compare with it and store it. */
#ifndef GF_BASELINE_FILE_H
#define GF_BASELINE_FILE_H

#include "campaign/baseline.h"

enum { GF_BASELINE_BYTES = 64 * 1024 * 1024 };

struct gf_baseline {
    char *path, *folder;
    json_t *entries; /* by fingerprint */
    json_t *checked;
    json_t *fixed; /* the entries proved so, by fingerprint */
    json_t *passed;
    bool lenient; /* of format 1, so that what passed is not known */
};

GF_MUST_USE bool gf_baseline_save(const gf_baseline *baseline, gf_error *error);

#endif
