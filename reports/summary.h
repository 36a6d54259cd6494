/* What a run did and did not check, in words that every format for people shares. */
#ifndef GF_SUMMARY_H
#define GF_SUMMARY_H

#include "base/causes.h"
#include "base/report.h"
#include "base/rule.h"

typedef struct gf_fact {
    const char *label; /* "not checked" */
    char *text;
} gf_fact;

typedef GF_ARRAY(gf_fact) gf_summary;

/* How one rule fared. */
typedef struct gf_standing {
    bool checked;
    uint64_t tests; /* of a dynamic rule */
    size_t found;
    size_t hidden; /* known or older findings */
} gf_standing;

gf_standing gf_summary_standing(const gf_report *report, const gf_rule *rule);
/* "2 findings", "no new findings", "the run cannot be trusted". The caller frees it. */
char *gf_summary_verdict(const gf_report *report);
/* Only the facts that apply. */
gf_summary gf_summary_facts(const gf_report *report);
void gf_summary_clear(gf_summary *facts);
/* Adds "312 of 400 points in the watched code", or nothing if none was reached. */
void gf_summary_coverage(gf_text *out, const json_t *coverage);
/* The words for an "outcome" of the list "replayed". */
const char *gf_summary_outcome(const char *outcome);
/* Adds "1,024 files" or "1 file". `noun` may be NULL. */
void gf_write_count(gf_text *out, uint64_t count, const char *noun);

/* The table of causes: all that are proven, and others up to this many rows. */
enum { GF_CAUSES_SHOWN = 20, GF_CAUSE_COLUMNS = 4 };
extern const char *const gf_cause_titles[GF_CAUSE_COLUMNS];
/* A cell for each title. The caller clears them. */
gf_strings gf_summary_cause(const gf_cause_row *row);
/* Adds "grant-widened 2, fail-open 1". */
void gf_summary_counts(gf_text *out, const gf_report *report);

#endif
