/* From a violation to a finding: reproduce it, shrink it, name it, confirm it, save it. */
#ifndef GF_TRIAGE_H
#define GF_TRIAGE_H

#include "harness/triage/batch.h"
#include "harness/triage/found.h"

typedef struct gf_triage {
    gf_checker *observer; /* for gf_cause_find() */
    gf_checker *comparer; /* one with a `past`, or NULL */
    const char *corpus;
    const char *replay_before, *replay_after; /* the command around a reproducer's path */
    const json_t *about;                      /* notes for every reproducer */
    int pipe_fd;                              /* takes a JSON object a line: gf_triage_tell() */
    double shrink_deadline, deadline;         /* 0 for none */
    gf_found *found;
    gf_strings reported;     /* fingerprints */
    const gf_strings *known; /* a baseline's fingerprints */
    bool first;              /* the first new finding ends the job */
    bool done;
    json_t *settled; /* shrunk scenarios' digests, and the findings that they came to */
    json_t *doubted; /* fingerprints, and how often each failed to be confirmed */
} gf_triage;

void gf_triage_clear(gf_triage *triage);
/* The first error in `checker` or in one of the triage's own, or NULL. */
const char *gf_triage_failure(const gf_triage *triage, const gf_checker *checker);
/* Sends {key: value}, and takes `value`. */
void gf_triage_tell(const gf_triage *triage, const char *key, json_t *value);
/* The same with any bytes as the value. Takes `text`. */
void gf_triage_say(const gf_triage *triage, const char *key, char *text);
/* Warns of the checker's unsteady values, from the one at `*told` on. */
void gf_triage_warn(const gf_triage *triage, const gf_checker *checker, size_t *told);

typedef struct gf_suspect {
    gf_checker *checker;
    const gf_scenario *scenario;
    gf_violation violation;
    const gf_batch *batch; /* that it ended; may be NULL */
    const char *path;      /* the reproducer that it came from; may be NULL */
    bool novel;            /* none that looks like it has been followed up */
} gf_suspect;

/* Returns the fingerprint of the finding that it comes to, new or not, or NULL. The triage owns it.
 * With no `path`, the siblings of a new finding are followed too. */
const char *gf_triage_follow(gf_triage *triage, const gf_suspect *suspect);

/* Follows up whatever of a scenario's verdict passed earlier. It needs a `comparer`; `checker` gave
 * the verdict. */
void gf_triage_compare(gf_triage *triage, gf_checker *checker, const gf_scenario *scenario,
                       const gf_verdict *verdict);

#endif
