/* What rules report through. */
#ifndef GF_SCAN_FINDINGS_H
#define GF_SCAN_FINDINGS_H

#include "scan/analysis/value.h"
#include "scan/time_limit.h"

enum { GF_CANDIDATE_LINES = 6 };

/* A finding that may still be silenced, or joined with others of its cause. */
typedef struct gf_candidate {
    gf_finding *finding;
    const gf_value *at;
    const void *cause;
    char *identity;                     /* the file, function and subject: no line */
    unsigned lines[GF_CANDIDATE_LINES]; /* of its own function, where a comment silences it */
    size_t order;
} gf_candidate;

typedef struct gf_candidates {
    GF_ARRAY(gf_candidate) list;
    const char *rule; /* the one that is running */
    gf_arena spellings;
    gf_time_limit limit; /* of the file that is being checked */
} gf_candidates;

typedef struct gf_spot {
    gf_level level; /* a note is reported only when the user asks for all */
    const gf_value *at;
    const char *subject; /* what it is about, for the fingerprint */
    /* A rule's candidates with one cause become one finding; may be NULL. A module as the cause
     * gathers a habit of that file, and then the fingerprint changes when another place joins. */
    const void *cause;
} gf_spot;

__attribute__((format(printf, 3, 4))) void gf_candidates_add(gf_candidates *out, gf_spot spot,
                                                             const char *format, ...);
/* Gives the latest candidate another place, unless `value` is NULL or its line is there already. */
void gf_candidates_relate(gf_candidates *out, const gf_value *value, const char *message);
/* A value's spelling. It lasts as long as the list. */
const char *gf_candidates_spell(gf_candidates *out, const gf_value *value);
/* A rule asks this before each piece of work that reads the whole function. */
static inline bool gf_candidates_are_late(const gf_candidates *out)
{
    return gf_time_limit_is_past(&out->limit);
}

/* Moves all of `from` to the end of `to`. */
void gf_candidates_move(gf_candidates *to, gf_candidates *from);

/* Merges, sorts and identifies the findings, moves those up to `least` into `report`, and frees
 * the rest. A candidate whose finding is NULL is passed over. */
void gf_candidates_report(gf_candidates *all, gf_level least, gf_report *report);

#endif
